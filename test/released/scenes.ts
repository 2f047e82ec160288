// What people do with a release before it is killed. Each payment's account is named for the state that it is left in.
import { expect } from "vitest";
import { browser, tokenOf } from "../api/callers.ts";
import { eventually, watching } from "../support/bot.ts";
import { type ChatRequest, stalls } from "../support/model-stand-in.ts";
import { jsonLines, NOTE, type Stage, sampleModel } from "./stage.ts";

/** It begins one answer, and never ends it. */
export function faultyModel(request: ChatRequest) {
  const last = request.messages.at(-1);
  return last.role === "tool" && last.content.includes("interrupted")
    ? stalls("Let me see what the balance of that account allows. ")
    : sampleModel(request);
}

export async function playScenes(stage: Stage) {
  const { slack, dingtalk, mei, omar } = stage;
  const onSlack = watching(slack);
  const onDingTalk = watching(dingtalk);
  /** Cards as they were first shown, with their buttons. */
  const cards: Record<string, any> = {};
  const keep = async (name: string, card: Promise<any>) => {
    cards[name] = structuredClone(await card);
    return cards[name];
  };
  const ask = async (to: string, request = "pay 40") => {
    await slack.mention("U1", `/payments ${request} to ${to}`);
    return keep(to, onSlack.card(`to${request.startsWith("shop") ? ":" : ""} ${to}`));
  };
  const reached = (to: string) =>
    eventually(() => expect(stage.ledger().map(({ args }) => args.to)).toContain(to));
  const cardIn = async (thread: string, text: string) =>
    (await mei.ask(thread, text)).find(({ kind }) => kind === "card").card;

  await stage.command("tickets", "import", "tickets.csv");
  await mei.decide(await cardIn("assigned", "/assign OPS-3"), "approve");
  await mei.settled("assigned");
  const tickets = await stage.exportTickets();
  await keep("ticket", cardIn("ticket", "/assign OPS-2"));

  await slack.click("U1", await ask("approved"), "Approve");
  await onSlack.sees("Finished with approved");
  await slack.click("U1", await ask("denied"), "Deny");
  await slack.mention("U1", "/payments grant 40 to capped");
  await onSlack.sees("Finished with capped");

  await ask("pending");
  await ask("lapsing");
  await ask("mcp", "shop__refund 40");
  await slack.mention("U1", "/payout workflow");
  await keep("workflow", onSlack.card("to workflow"));

  await slack.click("U2", await ask("voted", "pay 900"), "Approve");
  const copies = watching({ messages: () => slack.messages(slack.dmOf("U4")) });
  await keep("voted", copies.card("1 of 2"));

  await slack.click("U1", await keep("unedited", ask("edited")), "Edit");
  await slack.submit("U1", { amount: "25" });
  await keep("edited", onSlack.card("25 to edited"));
  await slack.click("U1", await ask("editing"), "Edit");
  await slack.modal("U1");

  await slack.click("U1", await ask("unknown"), "Approve");
  await keep("unknown", onSlack.card("Did this happen?"));
  await slack.click("U1", await ask("started"), "Approve");
  await slack.click("U1", await ask("repeatable", "top_up 40"), "Approve");
  await Promise.all(["started", "repeatable"].map(reached));

  await dingtalk.mention("u100", "/payments pay 40 to dingtalk");
  await keep("dingtalk", onDingTalk.card("to dingtalk"));
  await dingtalk.dm("u100", "/payments pay 40 to typed");
  await keep("typed", onDingTalk.card("to typed"));
  await keep("console", cardIn("console", "/payments pay 40 to console"));
  const request = await stage.callTool("pay", { to: "program", amount: 40, note: NOTE });
  await keep("program", onSlack.card("to program"));

  await slack.mention("U1", "/history task");
  await onSlack.sees("Started task");
  await onSlack.sees("The balance of scheduled");
  await slack.mention("U1", "/payments pay 40 to interrupted");
  await eventually(() => expect(onSlack.matching("Let me see")).toHaveLength(1));

  await omar.ask("pause", "/pause");
  await slack.click("U1", await ask("paused"), "Approve");
  await onSlack.sees("Held, because");

  // Slack takes one reply but its confirmation is lost. Two more never reach their platforms.
  slack.loseResponse("chat.postMessage");
  for (const method of ["chat.postMessage", "conversations.replies"])
    slack.fail(method, "service_unavailable", { times: Infinity });
  dingtalk.goDown({ keepSockets: true });
  const undelivered = (account: string) =>
    eventually(async () => {
      const [run] = (await mei.get(`/api/runs?q=${account}`)).body.runs;
      const reply = (await mei.get(`/api/runs/${run.id}`)).body.timeline.at(-1);
      expect(reply).toMatchObject({ delivery: "pending", error: expect.any(String) });
    });
  await slack.mention("U1", "/statement unconfirmed");
  await undelivered("unconfirmed");
  await slack.mention("U1", "/statement undelivered");
  await dingtalk.mention("u100", "/statement unsent");
  await Promise.all(["undelivered", "unsent"].map(undelivered));

  const { cookie } = await browser(stage, { token: tokenOf("mei") });
  const audit: string = (await omar.get("/api/audit/export")).body;
  // A write's idempotency key is its call's id.
  const keys = Object.fromEntries<string>(
    jsonLines(audit)
      .filter(({ callId, details }) => callId && details.args?.to)
      .map(({ callId, details }) => [details.args.to, callId]),
  );
  return { cards, keys, cookie, audit, tickets, requestId: request.id as string, api: await callApi(stage) };
}

/** A script's calls and their answers. A later answer has the same shape, and the same values under the keys in `same`. */
async function callApi({ mei, omar }: Stage) {
  const [run] = (await mei.get("/api/runs?q=approved")).body.runs;
  const card = ["approvalId", "code", "args", "action"];
  const calls: [path: string, same: string[], body?: object][] = [
    ["/api/session", ["user", "admin", "language", "timezone", "pausedBy"]],
    ["/api/chat", ["thread"]],
    ["/api/chat/pause", ["runId", "kind", "text"]],
    ["/api/approvals?view=decided", [...card, "runId", "channel"]],
    ["/api/runs?status=answered", ["id", "channel", "user", "text", "skill", "status"]],
    [`/api/runs/${run.id}`, [...card, "id", "kind", "tool", "state", "delivery", "markdown"]],
    [`/api/runs/${run.id}/case`, ["skill"]],
    ["/api/skills", ["name", "effect"]],
    ["/api/overview?days=7", []],
    ["/api/tickets?weekOf=2025-06-16", ["figures"]],
    ["/api/audit?before=4", ["rows"]],
    ["/api/audit/verify", ["intact"]],
    ["/api/files/none", ["code"]],
    ["/api/chat/script", ["accepted"], { key: "once", text: "/statement script" }],
  ];
  const recorded = [];
  for (const [path, same, body] of calls) {
    // Only a repeat can be answered alike later.
    if (body) await omar.post(path, body).then(() => omar.settled("script"));
    const { status, body: answer } = await omar.send(body ? "POST" : "GET", path, body);
    recorded.push({ path, body, same, status: status as number, answer });
  }
  return recorded;
}
