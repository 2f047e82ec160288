import { expect, test } from "vitest";
import { slackManifest } from "../../../src/plugins/slack/manifest.ts";

const skill = (name: string, more = {}): any => ({
  name,
  description: "Does a thing.",
  argumentHint: "",
  userInvocable: true,
  ...more,
});
const names = (manifest: any) => manifest.features.slash_commands.map(({ command }: any) => command);

test("takes only two names from the workspace's other apps", () => {
  const { manifest, problems } = slackManifest(
    ["ticket", "weekly-report", "remind"].map((name) => skill(name)),
    {},
  );
  expect([names(manifest), problems]).toEqual([["/deskhand", "/weekly-report"], []]);
});

test("on request, declares a command for each skill that people may run", () => {
  const skills = [skill("ticket", { argumentHint: "TICKET" }), skill("inner", { userInvocable: false })];
  const { manifest, problems } = slackManifest(skills, { allCommands: true });
  expect(names(manifest)).toEqual([
    "/deskhand",
    "/approvals",
    "/connections",
    "/pause",
    "/resume",
    "/stop",
    "/ticket",
  ]);
  expect(manifest.settings).toMatchObject({ socket_mode_enabled: true });
  expect(manifest).toMatchObject({
    features: { app_home: { home_tab_enabled: true } },
    settings: { event_subscriptions: { bot_events: expect.arrayContaining(["app_home_opened"]) } },
  });
  expect(JSON.stringify(manifest)).not.toMatch(/url"|agent_view|assistant:write/);
  expect(problems).toEqual([]);
});

test.each(["https://x.test/bot", "https://x.test/bot/", "https://x.test/bot/slack/events"])(
  "points everything at %s",
  (base) => {
    const url = "https://x.test/bot/slack/events";
    expect(slackManifest([skill("ticket")], { url: base, allCommands: true }).manifest).toMatchObject({
      features: { slash_commands: Array(7).fill({ url }) },
      settings: {
        socket_mode_enabled: false,
        interactivity: { request_url: url },
        event_subscriptions: { request_url: url },
      },
    });
  },
);

test("says how to reach what Slack cannot take", () => {
  const many = Array.from({ length: 45 }, (_, n) => skill(`s${n}`));
  const { manifest, problems } = slackManifest(
    [skill("stop"), skill("remind"), skill("x".repeat(32)), ...many],
    { allCommands: true },
  );
  expect(names(manifest)).toHaveLength(50);
  expect(problems).toEqual([
    "/stop is Deskhand's own command. Rename the skill.",
    expect.stringMatching(/Slack's own.*\/deskhand remind/),
    expect.stringContaining("up to 31"),
    expect.stringMatching(/limit of 50.*\/deskhand s44/),
  ]);
});

test("refuses an address that is none", () => {
  expect(() => slackManifest([], { url: "x.test" })).toThrow(/not a web address/);
});
