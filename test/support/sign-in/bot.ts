import { expect } from "vitest";
import { eventually, startBot } from "../bot.ts";
import { callsAll, says } from "../model-stand-in.ts";
import { startTracker } from "./index.ts";

const SKILL = `---
name: issues
description: Read and close issues.
tools: [tracker__my_issues, tracker__close_issue, tracker__delete_issue]
---
Help.`;

/** Takes "my_issues+my_issues close_issue" as two turns, the first with two calls, and then repeats the results. */
function doAsTold({ messages }) {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const since = messages.slice(asked + 1);
  const steps = JSON.stringify(messages[asked].content).match(/(\+?[a-z]+_issues?)+/g)!;
  const step = steps[since.filter(({ role }) => role === "assistant").length];
  if (step)
    return callsAll(...step.split("+").map((name): [string, object] => [`tracker__${name}`, { id: "T-1" }]));
  return says(
    `Results: ${since.flatMap(({ role, content }) => (role === "tool" ? content : [])).join(", ")}.`,
  );
}

/** A bot in Slack whose people each sign in to a tracker, which knows the address in Mei's (U1) profile. */
export async function startBotWithTracker() {
  const tracker = await startTracker({ emails: { mei: "mei@example.test" } });
  const bot = await startBot({
    config: { mcpServers: { tracker: tracker.config } },
    files: { "skills/issues/SKILL.md": SKILL },
    env: { DESKHAND_SECRET_KEY: "sample-key-0123456789abcdef0123456789" },
    script: doAsTold,
  });
  // Links lead back to this port, after a restart too.
  bot.desk.env.PORT = new URL(bot.app.url!).port;
  const linksIn = (channel: string) =>
    bot.slack
      .messages(channel)
      .flatMap(
        (message) => JSON.stringify(message).match(`${tracker.authority.url}/auth[^\\s>|)"\\\\]+`)?.[0] ?? [],
      )
      .map((link) => link.replaceAll("&amp;", "&"));
  return {
    tracker,
    bot,
    linksIn,
    /** The newest link in someone's direct messages, once there are this many. */
    linkOf: (user: string, count = 1) =>
      eventually(
        () => linksIn(bot.slack.dmOf(user))[count - 1] ?? expect.fail(JSON.stringify(bot.slack.messages())),
      ),
    expectNoTokenShown() {
      const shown = JSON.stringify([bot.logs, bot.model.requests, bot.slack.calls]);
      expect(tracker.authority.tokens.filter((token) => shown.includes(token))).toEqual([]);
    },
  };
}
