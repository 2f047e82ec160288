import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { COUNTER } from "../support/counter.ts";
import { clientsNamed, withToken } from "./callers.ts";

test("a list is one entry of the lines that its reader may see, and a question is not among the approvals", async () => {
  const bot = await startBot({
    files: COUNTER,
    config: {
      clients: clientsNamed("ann", "fin", "eve", "boss"),
      roles: { finance: ["client:fin"], admin: ["client:boss"] },
      policy: [{ tool: "pay", when: 'args.to.startsWith("big")', approvers: ["finance"] }],
    },
  });
  const [ann, fin, eve, boss] = ["ann", "fin", "eve", "boss"].map((name) => withToken(bot, name)) as any[];
  const inbox = async (who: any) => {
    const { approvals, questions } = (await who.get("/api/approvals")).body;
    const session = (await who.get("/api/session")).body;
    expect(session).toMatchObject({ waiting: approvals.length, questions: questions.length });
    return { approvals, questions };
  };
  const [, list] = await ann.ask("a", "/settle al big1 bo big2");
  const [asked, question] = await ann.ask("b", "/which");
  expect(list).toMatchObject({ mayApprove: true, card: { args: { length: 4 } } });
  expect(await inbox(ann)).toMatchObject({
    approvals: [{ card: list.card }],
    questions: [{ card: question.card, mayApprove: true }],
  });
  expect(await inbox(eve)).toEqual({ approvals: [], questions: [] });
  expect(await eve.decide(list.card, "leaveOut")).toEqual(await eve.decide({ approvalId: "x" }, "leaveOut"));
  const { approvals } = await inbox(fin);
  expect(JSON.stringify(approvals)).not.toContain("/settle");
  expect((await boss.get("/api/overview")).body.totals.pending).toBe(1);
  expect((await boss.get("/api/approvals?view=all")).body.approvals).toMatchObject([
    { card: { args: list.card.args, link: { url: `${bot.app.url}/#/runs/${list.runId}` } } },
  ]);
  expect(approvals).toMatchObject([{ mayApprove: true, card: { args: [{ label: "2" }, { label: "4" }] } }]);

  expect(await ann.decide(list.card, "approve")).toMatchObject({ counted: true, partly: true });
  expect((await inbox(ann)).approvals).toEqual([]);
  const decision = `/api/approvals/${approvals[0].card.approvalId}/decision`;
  const { body } = await fin.post(decision, { action: "leaveOut", values: { except: "4" } });
  expect(body).toMatchObject({ counted: true, card: { buttons: [] } });
  expect(await fin.decide(list.card, "approve")).toMatchObject({ counted: false, card: null });
  await ann.settled("a");
  expect(
    bot.desk
      .calls("pay")
      .map(({ args }) => args.to)
      .sort(),
  ).toEqual(["al", "big1", "bo"]);
  for (const view of ["mine", "decided"])
    expect((await ann.get(`/api/approvals?view=${view}`)).body.approvals).toHaveLength(1);

  expect(await eve.decide(question.card, "choice1")).toMatchObject({ counted: false, card: null });
  await ann.decide(question.card, "choice2");
  expect((await ann.settled("b")).at(-1).markdown).toBe("You chose Toaster.");
  expect((await ann.get(`/api/runs/${asked.runId}`)).body.timeline).toContainEqual(
    expect.objectContaining({
      question: true,
      card: expect.objectContaining({ status: expect.stringContaining("Toaster") }),
    }),
  );
});
