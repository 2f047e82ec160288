import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { ADMIN } from "../../gate/policy/config.ts";
import { type Clearance, recheck, type Start, startWrite } from "../../gate/start.ts";
import { copyJson } from "../../json/json.ts";
import { hasCode } from "../../runtime/errors.ts";
import type { Db } from "../../store/database.ts";
import { type Lease, startLease } from "../../store/lease.ts";
import type { Store } from "../../store/queue.ts";
import { approvalOf, type Call, midwayOf, type Outcome, planOf } from "../../store/records/run.ts";
import { isAtVersion } from "../../store/runs.ts";
import { storeResult, type Write, writeOf } from "../../store/writes.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import { SignInNeeded } from "../../tools/sign-in.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { newWait } from "../../waits/open.ts";
import { showActivity } from "../calls/activity.ts";
import { toolAsPlanned, type Unfit, unfitBy } from "../calls/as-planned.ts";
import { MidwayAsker } from "../calls/midway-asker.ts";
import { conceal } from "../calls/outcomes.ts";
import { waitOrFail } from "../calls/prerequisites.ts";
import { correctionOf } from "../calls/receipt.ts";
import { type Calling, turnBack } from "../calls/request.ts";
import { LATE_RESULT_MS } from "../calls/runner.ts";
import { jobOf } from "../tasks/job-of.ts";
import { awaitReport } from "./midway-reply.ts";

/** `signal` also aborts on `/stop`. */
type Needs = Calling & { store: Store; signal: AbortSignal; shutdown: AbortSignal };

const PAUSE_MS = 500;

/**
 * Sends a write that passes its checks once more. If no result comes in time its row stays `started`,
 * exactly as after a crash, and the next step repeats it or marks it unknown.
 */
export async function write(needs: Needs, call: Call, markUnknown: () => Promise<void>): Promise<void> {
  const { draft, gate, runner, signal } = needs;
  // One that waits midway is not sent again. Its answer is, after the same checks.
  const midway = midwayOf(call);
  const sent = !midway && call.write;
  if (sent) await sleep(PAUSE_MS * sent.attempts);
  const tool = await toolStillFitting(needs, call);
  if ("why" in tool) {
    if (sent) return markUnknown();
    if (tool.shortfall && !midway) return waitOrFail(needs, call, tool.shortfall);
    return draft.refuse(call, "voided", tool.why);
  }
  const checked = await recheck(gate, draft.run.user, call);
  if (sent && (checked.kind !== "clear" || !tool.idempotent)) return markUnknown();
  if (checked.kind !== "clear") return turnBack(needs, call, checked);

  // It waits, for as long as a call may take, while the same write is being sent for someone else.
  for (const deadline = Date.now() + runner.limitOf(tool); ; await sleep(PAUSE_MS, undefined, { signal })) {
    const lease = startLease();
    const start = await draft.commitDeciding((tx) => begin(needs, tx, call, checked));
    if (start?.kind === "started" && midway) return awaitReport(needs, call);
    if (start?.kind === "started")
      return start.write.result ? undefined : send(needs, call, tool, start.write, lease);
    if (start?.kind === "ask") return turnBack(needs, call, start);
    if (start?.kind !== "busy") return;
    if (Date.now() > deadline) return draft.refuse(call, "refused", gate.words.receipt.twin.unknown);
  }
}

async function toolStillFitting(needs: Calling, call: Call): Promise<Tool | Unfit> {
  const { runner, gate } = needs;
  const plan = planOf(call);
  const tool = await toolAsPlanned(needs, call);
  if ("why" in tool) return tool;
  try {
    const checked = await runner.ask(tool, call, (context) =>
      tool.check(copyJson(plan.args), { ...context, settled: true }),
    );
    return isDeepStrictEqual(copyJson(checked), plan.args)
      ? tool
      : { why: gate.words.card.toolChanged(plan.tool) };
  } catch (error) {
    return unfitBy(needs, tool, error);
  }
}

async function begin(
  { draft, gate }: Needs,
  tx: Db,
  call: Call,
  clearance: Clearance,
): Promise<Start | null> {
  if (draft.run.stopped) return null;
  const start = await startWrite(gate, tx, draft.run.user.id, call);
  if (start.kind === "refuse") draft.refuse(call, "refused", start.why);
  if (start.kind === "paused") {
    draft.sayAbout(call, (summary) =>
      gate.words.control.held(summary, start.by.name, draft.instruction("/resume")),
    );
    const terms = { approvers: [ADMIN], quorum: 1, rule: null };
    const held = newWait(draft.run, call, { kind: "pause", terms });
    // It can still be withdrawn, and people know it by its card's code.
    draft.wait(call, { ...held, code: approvalOf(call)?.code ?? held.code });
  }
  if (start.kind === "started") {
    call.write = start.write;
    const { attempts: attempt, idempotencyKey, result, midway } = start.write;
    const { args, account, dialogue, ungrounded } = planOf(call);
    const { rule, quorum, voters } = clearance;
    const answers = dialogue?.given.map(({ question, lines }) => ({ question, lines }));
    if (!result && !midway?.lost)
      draft.record(call, "execution", {
        args,
        account,
        answers,
        attempt,
        idempotencyKey,
        rule,
        quorum,
        voters,
        ungrounded,
      });
  }
  return start;
}

async function send(needs: Needs, call: Call, tool: Tool, started: Write, lease: Lease): Promise<void> {
  const { draft, gate, runner, store, shutdown } = needs;
  const { attempts: attempt, idempotencyKey } = started;
  // Any later commit means that the write was repeated, called unknown or taken over.
  const { id, version } = draft.run;
  const beforeSend = async (): Promise<void> => {
    await assertSameGrant(needs, call, tool);
    const isOpen = () => lease(store.db, (tx) => isAtVersion(tx, { id, version }));
    if (!(await persist(needs, tool, "could not learn whether a delayed write may still be sent", isOpen)))
      throw new ToolError(gate.words.receipt.neverSent);
  };
  // Cancelling a write at its time limit would only make sure that its result is never learnt.
  const lifeMs = runner.limitOf(tool) + LATE_RESULT_MS;
  const asker = new MidwayAsker({ ...runner.needs, store, run: draft.run, log: draft.log }, started, lifeMs);
  const askMidway = draft.run.workflow?.direct ? undefined : asker.ask.bind(asker);
  const report = async (result: Outcome | null): Promise<Outcome | null> => {
    await asker.end(result ? undefined : (call.doubt ?? ""));
    if (!result) return null;
    const correction = runner.needs.redact(correctionOf(gate.words, planOf(call), result));
    const storing = () => storeResult(store, draft.run, started, { result, correction });
    return (await persist(needs, tool, "could not store a write's result yet", storing)) === null
      ? null
      : result;
  };

  const { progress, end } = showActivity(draft.preview, call, tool, (text) => conceal(runner.needs, text));
  const job = jobOf({ ...gate, registry: needs.offer.registry }, tool);
  const sending = { idempotencyKey, beforeSend, askMidway, progress, signal: asker.signal };
  const reporting = runner.write(call, tool, attempt, sending, job).then(report);
  try {
    // `/stop` does not cut this short: the write is sent, and its result must be heard.
    const heard = await runner.within(tool, () => Promise.race([reporting, asker.asked]), shutdown);
    if (heard === "asked") {
      call.write = (await writeOf(store.db, call.id)) ?? started;
      return;
    }
    started.result = heard;
  } catch (error) {
    if (!hasCode(error, "tool_timeout")) throw error;
    call.doubt ??= runner.failureOf(tool, error).why;
  }
  end(started.result?.kind === "success");
}

/** A replaced grant never comes back, so a tool that has read its grant by now holds the one that was checked. */
async function assertSameGrant(needs: Needs, call: Call, tool: Tool): Promise<void> {
  const { draft, gate, signIns } = needs;
  const { account } = planOf(call);
  if (!account) return;
  const { service, grantId } = account;
  const look = async () => ({ serving: await signIns.connections.serving(service, draft.run.user.id) });
  const found = await persist(needs, tool, "could not learn whose account a write would use", look);
  if (!found) throw new ToolError(gate.words.receipt.neverSent);
  if (!found.serving) throw new SignInNeeded(service, "none");
  if (found.serving.grantId !== grantId)
    throw new ToolError(SIGN_IN_WORDING[gate.words.language].account.changed(service));
}

/** Asks the database until it answers. Null at shutdown, or once the write can no longer report. */
async function persist<T>(
  { draft, runner, shutdown }: Needs,
  tool: Tool,
  trouble: string,
  ask: () => Promise<T>,
): Promise<T | null> {
  for (
    const deadline = Date.now() + runner.limitOf(tool) + LATE_RESULT_MS;
    ;
    await sleep(PAUSE_MS, undefined, { ref: false })
  ) {
    try {
      return await ask();
    } catch (err) {
      draft.log.warn({ err }, trouble);
      if (shutdown.aborted || Date.now() > deadline) return null;
    }
  }
}
