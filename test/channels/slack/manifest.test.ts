import { expect, test } from "vitest";
import { slackManifest } from "../../../src/channels/slack/manifest.ts";

const skill = (name: string, more = {}): any => ({
  name,
  description: "Does a thing.",
  argumentHint: "",
  userInvocable: true,
  ...more,
});
const names = (manifest: any) => manifest.features.slash_commands.map(({ command }: any) => command);

test("declares a command for each skill that people may run", () => {
  const skills = [skill("ticket", { argumentHint: "TICKET" }), skill("inner", { userInvocable: false })];
  const { manifest, problems } = slackManifest(skills, {});
  expect(names(manifest)).toEqual(["/deskhand", "/ticket"]);
  expect(manifest.settings).toMatchObject({ socket_mode_enabled: true });
  expect(JSON.stringify(manifest)).not.toMatch(/url"|agent_view|assistant:write/);
  expect(problems).toEqual([]);
});

test.each(["https://x.test/bot", "https://x.test/bot/", "https://x.test/bot/slack/events"])(
  "points everything at %s",
  (base) => {
    const url = "https://x.test/bot/slack/events";
    expect(slackManifest([skill("ticket")], { url: base }).manifest).toMatchObject({
      features: { slash_commands: [{ url }, { url }] },
      settings: {
        socket_mode_enabled: false,
        interactivity: { request_url: url },
        event_subscriptions: { request_url: url },
      },
    });
  },
);

test("says how to reach what Slack cannot take", () => {
  const many = Array.from({ length: 50 }, (_, n) => skill(`s${n}`));
  const { manifest, problems } = slackManifest([skill("remind"), skill("x".repeat(32)), ...many], {});
  expect(names(manifest)).toHaveLength(50);
  expect(problems).toEqual([
    expect.stringMatching(/Slack's own.*\/deskhand remind/),
    expect.stringContaining("up to 31"),
    expect.stringMatching(/limit of 50.*\/deskhand s49/),
  ]);
});

test("refuses an address that is none", () => {
  expect(() => slackManifest([], { url: "x.test" })).toThrow(/not a web address/);
});
