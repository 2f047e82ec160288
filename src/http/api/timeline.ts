import type { SharedServices } from "../../engine/services.ts";
import { asJson, isJsonObject, isTooDeep, type Json } from "../../json/json.ts";
import type { RunRow, RunSteps } from "../../store/console/runs.ts";
import { progressOf } from "../../store/records/run.ts";
import { ASKER_KINDS } from "../../store/records/wait.ts";
import { parseCommand } from "../../text/command.ts";
import { mapStrings, type Redact } from "../../text/secrets.ts";
import { USE_SKILL } from "../../tools/own-names.ts";
import { cardOf } from "../../waits/draw-card.ts";
import { WAIT_KINDS } from "../../waits/kinds/index.ts";
import type { Viewer } from "./needs.ts";
import type { TimelineEvent } from "./shapes.ts";

type CallRow = RunSteps["calls"][number];

export function timelineOf(
  run: RunRow,
  { turns, calls, messages }: RunSteps,
  viewer: Viewer,
  { redact, conceal, people }: SharedServices,
): TimelineEvent[] {
  const steps = turns.flatMap((turn): TimelineEvent[] => {
    const { author, content, inputTokens, outputTokens, ms, createdAt } = turn;
    const tokens = { inputTokens, outputTokens, cachedTokens: turn.cachedTokens ?? 0 };
    const made = calls.filter((call) => call.turn === turn.index).flatMap((call) => eventsOf(call, viewer));
    if (author === "workflow") return made;
    return [{ kind: "turn", at: createdAt.toISOString(), ms, text: content, ...tokens }, ...made];
  });
  const isWithheld = listsPrivateThings(run) && !people.isAmong(viewer.user.id, [run.user.id]);
  const posted = messages
    .map((message) => (isWithheld ? { ...message, recipient: run.user } : message))
    .flatMap((message) => messageEvents(message, conceal));
  const at = (run.endedAt ?? new Date()).toISOString();
  const errors: TimelineEvent[] = run.error
    ? [{ kind: "error", at, ms: null, message: conceal(run.error) }]
    : [];
  // What was committed together has one time, and keeps this order.
  const events = [...firstRoute(run, calls), ...steps, ...errors, ...posted].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );
  return mapStrings(events, redact);
}

/** On a platform these are answered by a message to one person. In the console and the terminal, by a plain reply. */
function listsPrivateThings({ status, text }: RunRow): boolean {
  const commands = ["memory", "schedules"];
  return status === "control" && commands.includes(parseCommand(text, commands)?.name ?? "");
}

/** The text of a message to one person is left out: it may be a sign-in link, or another's request. */
function messageEvents(message: RunSteps["messages"][number], conceal: Redact): TimelineEvent[] {
  const { id, kind, picture, file, markdown, recipient, state, way, obstacle, error, createdAt } = message;
  const how = {
    at: createdAt.toISOString(),
    ms: null,
    delivery: state,
    way,
    obstacle,
    error: error && conceal(error),
  };
  if (kind === "picture") return picture ? [{ kind, ...picture, url: `/api/pictures/${id}`, ...how }] : [];
  if (kind === "reply" && !recipient) return [{ kind, markdown: markdown ?? "", ...how }];
  const sent: TimelineEvent[] = file
    ? [{ kind: "file", at: how.at, ms: null, name: file.name, url: `/api/files/${file.task}` }]
    : [];
  return error ? [...sent, { kind: "message", what: kind, to: recipient?.name ?? null, ...how }] : sent;
}

/** The run keeps only its last skill, so the first is read from its first call. */
function firstRoute(run: RunRow, calls: CallRow[]): TimelineEvent[] {
  const firstSwitch = calls.findIndex((call) => skillChosenBy(call));
  const before = firstSwitch < 0 ? calls : calls.slice(0, firstSwitch);
  const skill = before.find(({ plan }) => plan)?.plan?.skill ?? (firstSwitch < 0 ? run.skill : null);
  if (!skill) return [];
  const by = parseCommand(run.text, [skill])?.name === skill ? "command" : "follow-up";
  return [{ kind: "route", at: run.createdAt.toISOString(), ms: null, skill, by }];
}

function eventsOf(call: CallRow, { words }: Viewer): TimelineEvent[] {
  const { plan, request, ms = null } = call;
  const at = call.updatedAt.toISOString();
  const skill = skillChosenBy(call);
  if (skill) return [{ kind: "route", at, ms: null, skill, by: "model" }];
  const outcome = call.write?.result ?? call.outcome;
  const waits = call.waits
    .filter(({ kind }) => WAIT_KINDS[kind].card)
    .map(
      (approval): TimelineEvent => ({
        kind: "wait",
        at: approval.createdAt.toISOString(),
        ms: approval.decidedAt && approval.decidedAt.getTime() - approval.createdAt.getTime(),
        card: cardOf(approval, words),
        question: ASKER_KINDS.includes(approval.kind),
      }),
    );
  // A write that the model is asked to look at again has not failed.
  const notice = outcome?.kind === "failure" && outcome.code === "ungrounded" ? outcome.why : null;
  return [
    ...waits,
    {
      ...{ kind: "call", at, ms, state: progressOf(call) },
      tool: plan?.tool ?? request.name,
      args: plan?.args ?? askedWith(call),
      result: outcome?.kind === "success" ? outcome.output.text : notice,
      parts: outcome?.kind === "success" ? outcome.output.parts : undefined,
      failure: outcome?.kind === "failure" && !notice ? outcome.why : null,
    },
  ];
}

function skillChosenBy(call: CallRow): string | null {
  if (call.request.name !== USE_SKILL || call.outcome?.kind !== "success") return null;
  const args = askedWith(call);
  return isJsonObject(args) && typeof args.name === "string" ? args.name : null;
}

/** Arguments that are not JSON, or are too deep, are shown as the model wrote them. */
function askedWith({ request }: CallRow): Json {
  const args = asJson(request.arguments);
  return isTooDeep(args) ? request.arguments : args;
}
