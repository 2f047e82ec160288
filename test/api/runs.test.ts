// @module-tag slow
import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { startFinance } from "../support/finance.ts";
import { calls, says } from "../support/model-stand-in.ts";
import { clientsNamed, withToken } from "./callers.ts";

const office = {
  clients: clientsNamed("ann", "fin", "eve", "boss"),
  people: { ann: ["client:ann", "slack:U1"] },
  roles: { admin: ["client:boss"], finance: ["client:fin"] },
};

test("a request is asked in chat, approved by another person, and read back as a timeline", async () => {
  const bot = await startFinance({
    ...office,
    policy: [{ tool: "shop__initiate_refund", approvers: ["finance"] }],
    ...{ caps: [], facts: [], access: {}, budgets: {} },
  });
  const [ann, fin, eve, boss] = ["ann", "fin", "eve", "boss"].map((name) => withToken(bot, name)) as any[];
  const [asked, { card, mayApprove }] = await ann.ask("a", "/refunds A1 600");
  const run = `/api/runs/${asked.runId}`;
  expect(mayApprove).toBe(false);
  expect((await ann.get("/api/runs?status=waiting")).body.runs).toMatchObject([{ id: asked.runId }]);
  expect((await fin.get("/api/approvals")).body.approvals).toMatchObject([{ card, mayApprove: true }]);
  for (const other of [fin, eve]) expect((await other.get(run)).status).toBe(404);
  for (const other of [eve, boss]) expect(await other.settled("a")).toEqual([]);

  expect(await ann.decide(card, "approve")).toMatchObject({ counted: false });
  const answer = await fin.decide(card, "approve", { "accept-language": "zh-CN,zh;q=0.9" });
  expect(answer).toMatchObject({ counted: true, notice: expect.stringContaining("批准") });
  expect(await eve.decide(card, "approve")).toMatchObject({ counted: false, card: null });
  expect((await ann.settled("a")).filter((entry: any) => entry.markable)).toHaveLength(1);
  expect(bot.refunds()).toHaveLength(1);

  const sizes = (view: string) =>
    Promise.all(
      [ann, fin, eve, boss].map(
        async (who) => (await who.get(`/api/approvals?view=${view}`)).body.approvals.length,
      ),
    );
  expect(await sizes("decided")).toEqual([1, 1, 0, 1]);
  expect(await sizes("mine")).toEqual([1, 0, 0, 0]);
  expect(await sizes("waiting")).toEqual([0, 0, 0, 0]);

  const { body } = await boss.get(run);
  expect(body.timeline.filter(({ kind }: any) => kind !== "reply")).toMatchObject([
    { kind: "route", skill: "refunds", by: "command" },
    { kind: "turn" },
    { kind: "wait", ms: expect.any(Number) },
    { kind: "call", tool: "shop__initiate_refund", args: { orderId: "A1", amount: "600" }, state: "settled" },
    { kind: "turn" },
  ]);
  expect(JSON.stringify(body)).not.toMatch(/"(origin|address|vendor)"/);
  expect((await boss.post(`${run}/mark`, { helpful: true })).status).toBe(404);
  await ann.post(`${run}/mark`, { helpful: false });
  expect((await boss.get("/api/runs?helpful=false")).body.runs).toMatchObject([{ status: "answered" }]);
});

test("lists page without gaps, search takes text as text, and a repeated key asks nothing", async () => {
  const bot = await startBot({
    config: { ...office, limits: { messagesPerMinute: 100 } },
    script: ({ messages }) => {
      const { role, content } = messages.at(-1);
      return role === "user" && content === "route me"
        ? calls("use_skill", { name: "payments" })
        : says("Done.");
    },
    files: {
      "skills/tip/SKILL.md": "---\nname: tip\ndescription: Tip someone.\ntools: [pay]\n---\nTip.",
      "skills/tip/workflow.yaml":
        'inputs: [{ name: to }]\nsteps: [{ tool: pay, args: { to: "{{ input.to }}", amount: 1 } }]',
    },
  });
  const [ann, eve] = [withToken(bot, "ann"), withToken(bot, "eve")];
  const [{ runId }] = await eve.ask("a", "route me");
  expect((await eve.get(`/api/runs/${runId}`)).body.timeline).toContainEqual(
    expect.objectContaining({ kind: "route", skill: "payments", by: "model" }),
  );
  await eve.ask("a", "100% a_b \0 token-of-eve");
  const found = async (q: string) => (await eve.get(`/api/runs?q=${encodeURIComponent(q)}`)).body.runs;
  const counts = await Promise.all(["%", "_", "\\", "\0", "'", "EVE", "ME route", runId].map(found));
  expect(counts.map(({ length }) => length)).toEqual([1, 1, 0, 1, 0, 2, 1, 1]);
  expect(JSON.stringify(counts)).not.toContain("token-of-eve");
  expect((await eve.get("/api/chat")).body.threads).toMatchObject([{ thread: "a", title: "route me" }]);
  for (const path of [
    "runs?before=x",
    "runs?status=x",
    "approvals?before=1",
    "chat/a%20client:ann",
    "chat/%ff",
  ]) {
    expect((await eve.get(`/api/${path}`)).status, path).toBe(400);
  }

  const tip = (n: number) => ann.post("/api/chat/a", { key: `k${n}`, text: `/tip p${n}` });
  for (let n = 0; n < 52; n++) await tip(n);
  expect((await tip(0)).body).toEqual({ accepted: false });
  await ann.settled("a");
  for (const list of ["runs", "approvals"]) {
    const { body: first } = await ann.get(`/api/${list}`);
    const { body: second } = await ann.get(`/api/${list}?before=${first.next}`);
    expect([first[list].length, second[list].length, second.next], list).toEqual([50, 2, null]);
    expect(new Set([...first[list], ...second[list]].map((row) => row.id ?? row.runId)).size).toBe(52);
  }
});
