import { expect } from "vitest";
import { eventually } from "../bot.ts";
import { callsAll, says } from "../model-stand-in.ts";
import type { startSlack } from "../slack-stand-in.ts";
import type { Tracker } from "./index.ts";

const SKILL = `---
name: issues
description: Read and close issues.
tools: [tracker__my_issues, tracker__close_issue, tracker__delete_issue]
---
Help.`;

/** Takes "my_issues+my_issues close_issue" as two turns, the first with two calls, and then repeats the results. */
export function doAsTold({ messages }) {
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

/** The tracker knows the address in Mei's (U1) profile. */
export const EMAILS = { mei: "mei@example.test" };

/** A desk whose people each sign in to a tracker. */
export function deskWith({ config }: Tracker) {
  return {
    config: { mcpServers: { tracker: config } },
    files: { "skills/issues/SKILL.md": SKILL },
    env: { DESKHAND_SECRET_KEY: "sample-key-0123456789abcdef0123456789" },
  };
}

export function linksOn(slack: Awaited<ReturnType<typeof startSlack>>) {
  const linksIn = (channel: string) =>
    slack
      .messages(channel)
      .flatMap((message) => /http:[/\d.:]+auth\?[^\s>|)"\\]+/.exec(JSON.stringify(message))?.[0] ?? [])
      .map((link) => link.replaceAll("&amp;", "&"));
  return {
    linksIn,
    /** The link that is sent to this person as their `count`th. */
    linkOf: (user: string, count = 1) =>
      eventually(() => linksIn(slack.dmOf(user))[count - 1] ?? expect.fail(JSON.stringify(slack.messages()))),
  };
}

export function expectNoTokenIn({ authority }: Tracker, ...shown: unknown[]) {
  const text = JSON.stringify(shown);
  expect(authority.tokens.filter((token) => text.includes(token))).toEqual([]);
}
