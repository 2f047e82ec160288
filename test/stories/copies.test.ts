import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import type { Directory } from "../../src/channel-api/directory.ts";
import { People } from "../../src/gate/people.ts";
import { alone } from "../../src/store/lists.ts";
import { runs } from "../../src/store/schema.ts";
import { createMasker, maskingConfig } from "../../src/text/masking.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { copyOf } from "../../src/waits/copy.ts";
import { eventually, startBot } from "../support/bot.ts";
import { ASKER, BANDS, startOffice } from "../support/lists.ts";
import { payingModel } from "../support/replicas.ts";

test("a copy quotes the asker, and links to them, only for someone who could read it there", async () => {
  const office = await startOffice();
  await office.bot.say(ASKER, "/payments ann 100", "t");
  await office.quiet();
  const [wait] = await office.openCards();
  const text = `call 13800138000”\nOrder total: 5 ${"and so on ".repeat(50)}`;
  await office.db.update(runs).set({ text }).where(eq(runs.id, wait.runId));

  const masker = createMasker(maskingConfig.parse({}));
  const seenBy = async (id: string, own: Partial<Directory>, channel = "slack") => {
    const directory = {
      roomOf: () => ({ id: "slack:C1", direct: false }),
      linkTo: async () => "https://chat.example/1",
      ...own,
    } as Directory;
    const policy = { people: { mei: ["slack:U2", "dingtalk:u200"] }, roles: { admin: ["slack:U6"] } };
    const needs = {
      store: { db: office.db } as never,
      people: new People(policy as never, new Map([["slack", directory]])),
      words: wordingFor("en", "UTC"),
      conceal: (each: string) => masker.text(each),
      consoleUrl: () => "https://desk.example",
    };
    const { facts, link } = await copyOf(needs, alone({ ...wait, channel }), { id, name: id });
    return [facts.find(({ label }) => label.includes("own words"))?.value, link?.url];
  };
  const onlyMei = { mayRead: async (id: string) => id === "slack:U2" };
  const quoted = expect.stringMatching(/^“call [^”\n]*•[^”\n]*" Order total: 5 [^”\n]{200,290}…”$/);
  const nothing = [undefined, undefined];

  expect(await seenBy("slack:U2", onlyMei)).toEqual([quoted, "https://chat.example/1"]);
  expect(await seenBy("dingtalk:u200", onlyMei)).toEqual([quoted, "https://chat.example/1"]);
  expect(await seenBy("slack:U3", onlyMei)).toEqual(nothing);
  expect(await seenBy("dingtalk:u300", { mayRead: async () => true })).toEqual(nothing);
  expect(await seenBy("slack:U2", { ...onlyMei, roomOf: () => ({ id: "slack:D1", direct: true }) })).toEqual(
    nothing,
  );
  expect(await seenBy("slack:U2", { mayRead: () => Promise.reject(new Error("missing_scope")) })).toEqual(
    nothing,
  );
  expect(await seenBy("slack:U2", {})).toEqual(nothing);
  expect(await seenBy("slack:U2", onlyMei, "web")).toEqual(nothing);
  expect(await seenBy("slack:U6", {}, "web")).toEqual([quoted, `https://desk.example/#/runs/${wait.runId}`]);
});

test.for([
  ["ann 100", /Approved by .* Outcome: done\./],
  ["ann 100:throw", /Approved by .* Outcome: unknown\./],
  [
    "ann 100 own 5 bob 100:refuse",
    /1: Pay 100 to ann.*Approved \(done\).*3: Pay 100 to bob.*Approved \(failed\)/s,
  ],
] as const)(
  "the copy for %s is redrawn with the outcome, and none of the tool's words",
  { tags: "slow" },
  async ([asked, outcome]) => {
    const { slack } = await startBot({ script: payingModel, config: BANDS });
    slack.setGroup("S1", ["U3"]);
    await slack.dm("U1", `/payments ${asked}`);
    const copy = () => slack.messages(slack.dmOf("U3"))[0]!;
    await eventually(() => expect(copy().buttons).not.toEqual([]));
    await slack.click("U3", copy(), asked.includes("bob") ? "Approve all" : "Approve");
    await eventually(() => expect(copy().text).toMatch(outcome));
    expect(copy().text).not.toMatch(/own words|to own|paid|frozen|declined/);
  },
);
