import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import type { Inbox } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import { advance } from "../engine/advance.ts";
import type { Services } from "../engine/services.ts";
import { createInbox } from "../intake/inbox.ts";
import type { Model } from "../model/model.ts";
import { approvalOf } from "../store/records/run.ts";
import { conversations, pauses, writes } from "../store/schema.ts";
import { latestRunIn, postedIn } from "../store/transcript.ts";
import type { Observer } from "../telemetry/observer.ts";
import { askUser } from "../tools/ask-user.ts";
import type { Tool } from "../tools/tool.ts";
import type { EvalCase } from "./cases.ts";
import { answerQuestions, openQuestions } from "./questions.ts";
import { type Cost, sumOf } from "./result.ts";
import { outputOf, type Script, SIMULATED, withoutWrites } from "./stand-ins.ts";
import { type Exchange, expectationFor, isDecided, type Verdict, verdictOn } from "./verdict.ts";

/** The bot on a throwaway database, with no workers: nothing is delivered, and no task runs. */
export type Stage = Services & {
  model: Model;
  /** What each request to the model has cost since the last attempt ended, a tool's own among them. */
  requests: Cost[];
};

export interface Attempt extends Verdict {
  test: EvalCase;
  exchanges: Exchange[];
  cost: Cost;
}

/** Ends a run that has shown enough. */
const DECIDED = new Error("The verdict is known.");

/** Plays one case in a fresh conversation, through the loop that chat uses. */
export async function play(stage: Stage, test: EvalCase, user: User, signal: AbortSignal): Promise<Attempt> {
  const { db } = stage.store;
  const began = Date.now();
  // Or an earlier case's writes and tasks would count towards this one's caps.
  await db.execute(sql`truncate ${conversations}, ${writes}, ${pauses} cascade`);
  const place = { channel: stage.channel.name, thread: randomUUID(), address: {}, origin: {} };
  const inbox = createInbox(stage);
  const exchanges: Exchange[] = [];
  const seen: string[] = [];

  for (const [at, say] of test.say.entries()) {
    const isLast = at === test.say.length - 1;
    await inbox.message({ ...place, key: randomUUID(), user, text: say, parts: isLast ? test.with : [] });
    const stored = await latestRunIn(db, place.channel, place.thread);
    if (!stored) throw new Error("A message was accepted and not stored.");
    const { conversationId, end } = stored;
    const exchange: Exchange = {
      say,
      run: { skill: null, turns: [], calls: [], end, error: null },
      replies: [],
    };
    exchanges.push(exchange);

    const stop = new AbortController();
    const services = watching(stage, test, exchange, (mayCall) => {
      if (isLast && isDecided(test, exchange, toolsOn(stage), mayCall)) stop.abort(DECIDED);
    });
    const job = { id: conversationId, retried: false, signal: AbortSignal.any([signal, stop.signal]) };
    try {
      do await advance(services, job);
      while (
        exchange.run.end === null &&
        ((await answerQuestions(inbox, test, exchange)) || (await approve(stage, inbox, exchange)))
      );
    } catch (error) {
      if (!job.signal.aborted) throw error;
    }
    // A run that was cut off from outside has no verdict.
    signal.throwIfAborted();
    const posted = await postedIn(db, [conversationId], seen);
    seen.push(...posted.map(({ id }) => id));
    exchange.replies = posted.flatMap(({ markdown }) => markdown ?? []);
    const questions = openQuestions(exchange);
    exchange.replies.push(...questions);
    // A question that the case leaves open is the answer that is judged. So is the reply to a message that missed it.
    if (questions.length > 0 || (!job.signal.aborted && !exchange.run.error))
      exchange.run = { ...exchange.run, end: exchange.run.end ?? "answered" };
  }
  const judged = exchanges.at(-1) as Exchange;
  const cost = { ...sumOf(stage.requests.splice(0)), seconds: (Date.now() - began) / 1000 };
  return { ...verdictOn(test, judged, toolsOn(stage)), test, exchanges, cost };
}

function toolsOn({ registry }: Stage): Tool[] {
  return [...registry.all(), askUser];
}

/** Services that keep `exchange` up to date, and call `beforeSlowStep` ahead of each turn and each call. */
function watching(
  stage: Stage,
  test: EvalCase,
  exchange: Exchange,
  beforeSlowStep: (mayCall: boolean) => void,
): Services {
  const observer: Observer = {
    ...stage.observer,
    run(run, perform) {
      exchange.run = run;
      return perform();
    },
    // It must not throw, since nobody may be waiting for a write. The loop heeds the signal by itself.
    call(_, perform) {
      beforeSlowStep(true);
      return perform();
    },
  };
  const model: Model = {
    ...stage.model,
    async reply(request) {
      beforeSlowStep(request.tools.length > 0);
      request.signal.throwIfAborted();
      return stage.model.reply(request);
    },
  };
  const script: Script = (tool, _, { callId }) => {
    // A look-up for a card runs under the call that it is about.
    const call = exchange.run.calls.find(({ id, plan }) => id === callId && plan?.tool === tool.name);
    const result = call && expectationFor(test, exchange.run.calls, call)?.result;
    if (result !== undefined) return outputOf(result);
    // Nobody has really agreed, so a read that needs approval does not run either.
    return call && approvalOf(call) ? SIMULATED : undefined;
  };
  return { ...stage, observer, model, registry: withoutWrites(stage.registry, script) };
}

/** Votes for each open card in the name of those who may. False if that settles none. */
async function approve({ people }: Stage, inbox: Inbox, { run }: Exchange): Promise<boolean> {
  let settled = false;
  const open = run.calls.flatMap((call) => approvalOf(call) ?? []).filter(({ verdict }) => !verdict);
  if (open.length === 0) return false;
  for (const approval of open) {
    const { ids } = await people.approversUnder(approval.terms, [approval.requester.id]);
    let votes = 0;
    for (const id of ids) {
      if (votes === approval.terms.quorum) break;
      const user = { id, name: people.personOf(id) };
      if ((await inbox.decide({ approvalId: approval.id, action: "approve", user })).counted) votes++;
    }
    settled ||= votes === approval.terms.quorum;
  }
  if (!settled) run.error = "It waits for approvers who cannot be listed. Name one in the rule or its role.";
  return settled;
}

/** Adds each request to `requests`, including one that is asked again or fails. */
export function counting(model: Model, requests: Cost[]): Model {
  return {
    reply: (request) =>
      model.reply({
        ...request,
        onUsage(usage) {
          const { input, cached = 0, output } = usage;
          requests.push({
            turns: 1,
            promptTokens: input,
            cachedTokens: cached,
            outputTokens: output,
            seconds: 0,
          });
          request.onUsage?.(usage);
        },
      }),
  };
}
