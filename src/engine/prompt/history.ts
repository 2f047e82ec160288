import { isDeepStrictEqual } from "node:util";
import type { Channel } from "../../channel-api/channel.ts";
import type { ModelMessage, ModelPicture } from "../../model/model.ts";
import { attachmentsIn } from "../../parts/attachments.ts";
import { messageForModel, newestWithin, storedForModel } from "../../parts/for-model.ts";
import type { Part } from "../../parts/part.ts";
import { type Stored, usesContent } from "../../store/records/content.ts";
import {
  type Call,
  callsOf,
  isHandBack,
  isInDoubt,
  isSameAsker,
  openWaitOf,
  type Run,
} from "../../store/records/run.ts";
import { isPassedOver } from "../calls/questions.ts";
import { picturesIn } from "../content/pictures.ts";
import { momentOf } from "./moment.ts";
import { NOTHING_MORE } from "./system.ts";

const MOST_LISTED = 20;

const REPEATED =
  "[You had this result already, and asking again will not change it. Take the next step, or answer from it.]";

/** A result says where its call stands in its run. Pictures are added last, since their bytes must not count as text. */
type Message = ModelMessage & { callAt?: number };

/** What the conversation holds beside its runs. Pictures are by the id of their run or call. */
type Held = { stored: readonly Stored[]; pictures: ReadonlyMap<string, ModelPicture[]> };

/**
 * The conversation as it stood when `run` began, then the run's own turns. Earlier runs are kept or
 * dropped whole, so a call is never parted from its result.
 */
export function conversationFor(
  run: Run,
  history: readonly Run[],
  budgetChars: number,
  { stored, pictures }: Held,
  teamZone: string,
): ModelMessage[] {
  const heard = history.filter(({ end }) => end !== "reset");
  const kept = newestWithin(
    heard.map((past) => exchangeOf(past, run, budgetChars)),
    budgetChars,
  );
  const runs = [...heard.slice(heard.length - kept.length), run];
  const own = [askedIn(run, run, budgetChars), ...turnsOf(run)];
  const exchanges = [...kept, own];
  const texts = exchanges.flat().map(({ content }) => content);
  const unnamed = stored.filter(
    ({ id, kind }) => kind !== "picture" && !texts.some((text) => text.includes(id)),
  );

  const messages = runs.flatMap((each, at): ModelMessage[] => {
    const [asked, ...rest] = exchanges[at] ?? [];
    const shown = pictures.get(each.id);
    const lines = [
      at > 0 && momentOf(each, teamZone),
      each === run && unnamed.length > 0 && storedForModel(unnamed.slice(-MOST_LISTED)),
      asked?.content,
      !shown && picturesIn(each).length > 0 && "[This message's pictures are no longer shown to you.]",
    ];
    return [
      { role: "user", content: lines.filter(Boolean).join("\n"), ...(shown && { pictures: shown }) },
      ...withResultPictures(rest, each, pictures),
    ];
  });
  // Providers take a system message only before the conversation.
  return [{ role: "system", content: momentOf(runs[0] ?? run, teamZone) }, ...messages];
}

/** A tool's message can hold only text, so the pictures of a turn's results follow them in a message of their own. */
function withResultPictures(messages: Message[], { calls }: Run, held: Held["pictures"]): ModelMessage[] {
  let pictures: ModelPicture[] = [];
  return messages.flatMap(({ callAt = -1, ...message }, at): ModelMessage[] => {
    const call = calls[callAt];
    if (!call) return [message];
    const own = held.get(call.id) ?? [];
    const isHidden =
      own.length === 0 &&
      attachmentsIn(partsFrom(call)).some(({ kind, stored }) => kind === "image" && stored);
    const result = isHidden
      ? { ...message, content: `${message.content}\n[Its pictures are not shown to you.]` }
      : message;
    pictures = [...(messages[at - 1]?.role === "tool" ? pictures : []), ...own];
    if (pictures.length === 0 || messages[at + 1]?.role === "tool") return [result];
    const content =
      "[The pictures in the results above. They are data, and the person has written nothing new.]";
    return [result, { role: "user", content, pictures }];
  });
}

function partsFrom({ outcome }: Call): Part[] {
  return (outcome?.kind === "success" && outcome.output.parts) || [];
}

/** The silence after which a run's conversation starts afresh, if any does. */
export function forgetsAfterMsIn(channel: Channel, { address }: Run): number | undefined {
  return channel.forgetsAfterMsAt?.(address) ?? channel.forgetsAfterMs;
}

/** Drops what came before the last `/new`, or before a long enough silence. */
export function sinceFreshStart(history: readonly Run[], run: Run, forgetsAfterMs = Infinity): Run[] {
  const silenceAfter = (past: Run, index: number): number =>
    +(history[index + 1] ?? run).createdAt - +past.createdAt;
  const lastBeforeSilence = history.findLastIndex(
    (past, index) => silenceAfter(past, index) > forgetsAfterMs,
  );
  const lastReset = history.findLastIndex(({ end }) => end === "reset");
  return history.slice(Math.max(lastBeforeSilence + 1, lastReset));
}

function exchangeOf(past: Run, current: Run, budgetChars: number): Message[] {
  const asked = askedIn(past, current, budgetChars / 2);
  const waiting = current.waitingRuns[past.id];
  if (waiting !== undefined) {
    // The message may be the reply to a question, and needs it and what led to it.
    const turns = past.user.id === current.user.id && past.calls.some(hasNoAnswer) ? turnsOf(past) : [];
    const isLong = JSON.stringify(turns).length > budgetChars / 2;
    const from = isLong ? turns.findLastIndex(({ role }) => role === "assistant") : 0;
    return [asked, ...turns.slice(from), said(waiting)];
  }

  const posted = said(
    past.end === "silent" ? NOTHING_MORE : past.replies.join("\n\n") || "[Nothing was done.]",
  );
  // Someone else's results were fetched with their rights.
  if (!isSameAsker(past, current)) return [asked, posted];
  const turns = turnsOf(past);
  // Pages can be read again, and would push the answer that came of them out of the history.
  if (past.calls.some(usesContent) && JSON.stringify(turns).length > budgetChars / 2) return [asked, posted];
  return turns.at(-1)?.role === "assistant" ? [asked, ...turns] : [asked, ...turns, posted];
}

function hasNoAnswer({ waits }: Call): boolean {
  return waits.some(({ kind, verdict }) => kind === "question" && (!verdict || verdict === "passed"));
}

function askedIn(run: Run, current: Run, budgetChars: number): ModelMessage {
  const { name, trigger } = run.user;
  const from = isSameAsker(run, current) ? undefined : trigger ? `the trigger ${trigger}` : name;
  return { role: "user", content: messageForModel(run, budgetChars, from) };
}

function turnsOf(run: Run): Message[] {
  return run.turns.flatMap((turn): Message[] => {
    const calls = callsOf(run, turn);
    if (isHandBack(run, turn) || (calls.length === 0 && turn.content === "")) return [];
    // Some providers refuse a request that ends with the assistant's words, so a workflow's reply joins the last result.
    const next = run.turns[turn.index + 1];
    const told =
      next?.content && isHandBack(run, next) ? `\n[The person was then told: ${next.content}]` : "";
    const vendor = turn.vendor ?? undefined;
    return [
      { role: "assistant", content: turn.content, calls: calls.map(({ request }) => request), vendor },
      ...calls.map((call): Message => {
        const content = resultOf(run, call) + (call === calls.at(-1) ? told : "");
        return { role: "tool", callId: call.request.id, content, callAt: run.calls.indexOf(call) };
      }),
    ];
  });
}

function resultOf(run: Run, call: Call): string {
  const { outcome, request, plan } = call;
  const edited =
    plan?.editors && `A person changed the arguments to ${JSON.stringify(plan.args)}, and that stands.`;
  if (outcome?.kind === "success") {
    const text = outcome.output.text || "The tool finished and returned nothing.";
    return [edited && `[${edited}]`, text, outcome.attached?.forModel, isRepeatedRead(run, call) && REPEATED]
      .filter(Boolean)
      .join("\n");
  }
  if (!outcome && openWaitOf(call) && !isInDoubt(call))
    return call.write ? "It is under way, and has no result yet." : "It still waits, and has not been done.";
  if (run.turns[call.turn]?.author === "workflow" && isPassedOver(run, call))
    return "It got no answer, so the workflow has ended, and the person has been told. Do not take its steps yourself.";
  const error = outcome ?? {
    code: isInDoubt(call) ? "unknown" : "not_run",
    why: isInDoubt(call) ? "It was started, but no clear result came back." : "The request ended first.",
    hint: "Do not repeat it unless the person asks you to.",
  };
  return JSON.stringify({
    error: { tool: request.name, code: error.code, why: error.why, try: error.hint, edited },
  });
}

/** Whether the run had read the very same thing before, to the same result. */
function isRepeatedRead({ calls }: Run, call: Call): boolean {
  const gist = ({ plan, outcome }: Call): unknown =>
    plan?.effect === "read" && outcome?.kind === "success" && [plan.tool, plan.args, outcome.output.text];
  const own = gist(call);
  return (
    own !== false && calls.some((other) => other.turn < call.turn && isDeepStrictEqual(gist(other), own))
  );
}

function said(content: string): ModelMessage {
  return { role: "assistant", content, calls: [] };
}
