import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { TYPED_ANSWER } from "../../src/channel-api/typed-decision.ts";
import { writes } from "../../src/store/schema.ts";
import { eventually } from "../support/bot.ts";
import { askingOld } from "../support/mcp/asking.mjs";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";
import { startReplicas } from "../support/replicas.ts";

const script = ({ messages }: ChatRequest) =>
  messages.at(-1).role === "user"
    ? calls("shop__refund", { order: messages.at(-1).content.slice(-2) })
    : says("Over.");

test("a write that waits in one replica is answered and approved in another, and is unknown if its own dies", async () => {
  const shop = await askingOld();
  onTestFinished(shop.close);
  const policy = [{ tool: "shop__refund", when: "args.order.startsWith('A')", action: "allow" }];
  const { desk, db, start, openCards, quiet, record } = await startReplicas(
    { mcpServers: { shop: shop.config }, policy },
    script,
  );
  desk.write("skills/shop/SKILL.md", "---\nname: shop\ndescription: The shop.\ntools: [refund]\n---\nHelp.");
  const cardOf = (kind: string, count = 1) =>
    eventually(
      async () => (await openCards()).filter((each) => each.kind === kind)[count - 1] ?? expect.fail(kind),
    );

  const sender = await start();
  await sender.say("slack:U1", "/shop A1", "one");
  const question = await cardOf("question");
  await sender.say("slack:U1", "/shop A2", "two");
  await cardOf("question", 2);
  await quiet();
  expect(question.expiresAt - question.createdAt).toBeLessThanOrEqual(10 * 60_000);

  const other = await start();
  await other.decide("slack:U1", "answer", question.id, { [TYPED_ANSWER]: "7" });
  await other.decide("slack:U1", "approve", (await cardOf("approval")).id);
  await expect.poll(() => shop.effects).toEqual([{ name: "refund", order: "A1", amount: 7 }]);
  await quiet();

  sender.life.dead = true;
  await eventually(async () => {
    await db.execute(sql`update writes set held_until = now() where held_until is not null`);
    expect(await openCards()).toMatchObject([
      { kind: "unknown", facts: [{ value: expect.stringContaining("cut off") }] },
    ]);
  });
  expect(shop.calls).toHaveLength(2);
  expect((await db.select().from(writes)).map(({ state }) => state).sort()).toEqual(["done", "unknown"]);
  const sent = (await record()).findLast(({ event }) => event === "execution");
  expect(sent?.details).toMatchObject({ attempt: 1, answers: [{ lines: ["Amount: 7"] }], quorum: 1 });
});
