import type { Json, JsonObject } from "../../json/json.ts";
import { withDeadline } from "../../runtime/abort.ts";
import { TRY_LATER } from "../../tools/remote/hints.ts";
import { type ToolContext, ToolError, type ToolOutput, UnknownOutcome } from "../../tools/tool.ts";
import { type Turn, USER_KEY } from "./attribution.ts";
import type { Definition } from "./definitions.ts";
import { Elicitation } from "./elicit.ts";
import { Fault, faultOf, wrapsError, wrapsFault } from "./fault.ts";
import type { Ask } from "./pages.ts";
import { readResult } from "./result.ts";
import type { Listeners, Session } from "./session.ts";
import { asTask } from "./task-call.ts";

/** What a call needs of its server. */
export interface Connection {
  /** How long a call may wait before it is sent. */
  readonly setOutMs: number;
  /** Runs the task when fewer calls are under way than the server's ceiling. @throws `ToolError` if that takes long. */
  inTurn<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T>;
  /**
   * A live session on which the tool, if one is given, is still as defined. Sends no call.
   *
   * @throws `ToolError` when the tool has changed, else `Fault`.
   */
  sessionFor(tool: Definition | undefined, signal: AbortSignal, askedAt: number): Promise<Session>;
  report(session: Session, fault: Fault): void;
  /** These two give text that holds no secret. */
  describe(fault: Fault): string;
  hideSecrets(text: string): string;
}

type Attempt<T> =
  { kind: "done"; output: T } | { kind: "failed"; error: ToolError } | { kind: "fault"; fault: Fault };

interface Work<T> {
  /** Without one, the work is a read. */
  tool?: Definition;
  signal: AbortSignal;
  meta: JsonObject;
  listeners?: Listeners;
  /** Whether it has shown that it began, so that nothing may send it again or call it undone. */
  hasBegun?(): boolean;
  run(ask: Ask, modern: boolean): Promise<T>;
}

export async function callTool(
  connection: Connection,
  tool: Definition,
  args: JsonObject,
  context: ToolContext,
): Promise<ToolOutput> {
  const { user, idempotencyKey, signal, beforeSend, progress } = context;
  const { read } = tool;
  if (read) return readFrom(connection, { user, signal, tool }, (ask) => read(ask, args));
  const elicitation = new Elicitation(tool.effect, context, (text) => connection.hideSecrets(text));
  return perform(connection, {
    tool,
    signal,
    meta: { [USER_KEY]: user.id, "deskhand.app/idempotency-key": idempotencyKey },
    listeners: {
      allowInputRequired: true,
      onProgress:
        progress &&
        (({ message, progress: done, total }) =>
          progress({ message: message && connection.hideSecrets(message), done, total })),
      onElicit: (params, withdrawn) => elicitation.onElicit(params as JsonObject, withdrawn),
    },
    hasBegun: () => elicitation.hasBegun,
    async run(ask, modern) {
      await beforeSend?.();
      const send = tool.onlyAsTask ? asTask(ask, tool.effect) : ask;
      const { output, failed } = readResult(
        await elicitation.call(modern, (more) =>
          send("tools/call", { name: tool.remoteName, arguments: args, ...more }),
        ),
      );
      const text = elicitation.note + output.text;
      if (!failed) return { ...output, text };
      // A write that went on with an answer may have failed at any step. One that got none gives up in its own words.
      const isInDoubt =
        wrapsFault(output.text) ||
        elicitation.wentOnWithAnswer ||
        (elicitation.hasBegun && wrapsError(output.text));
      if (tool.effect === "read" || (tool.trustErrors && !isInDoubt))
        throw new ToolError(connection.hideSecrets(text));
      throw new Fault(`reported an error: ${text}`, { sessionIntact: true });
    },
  });
}

/**
 * Reads resources or a prompt in someone's name.
 *
 * @throws `ToolError`
 */
export function readFrom<T>(
  connection: Connection,
  { user, signal, tool }: Pick<ToolContext, "user" | "signal"> & { tool?: Definition },
  read: (ask: Ask) => Promise<T>,
): Promise<T> {
  const run = (ask: Ask): Promise<T> =>
    read(ask).catch((error) => {
      if (error instanceof ToolError || faultOf(error).facts.code === undefined) throw error;
      throw new ToolError(connection.describe(faultOf(error)), "Check what was asked for.");
    });
  return perform(connection, { tool, signal, meta: { [USER_KEY]: user.id }, run });
}

function perform<T>(connection: Connection, work: Work<T>): Promise<T> {
  const askedAt = Date.now();
  return connection.inTurn(work.signal, () => attemptOrRepeat(connection, work, askedAt));
}

/** A write goes out a second time only if the first provably went unseen, or it is idempotent. */
async function attemptOrRepeat<T>(connection: Connection, work: Work<T>, askedAt: number): Promise<T> {
  const turn = work.tool?.effect ?? "read";
  const refused: Json[] = [];
  const hearing = (more: Listeners): Work<T> => ({ ...work, listeners: { ...work.listeners, ...more } });
  const first = await attempt(
    connection,
    hearing({ onRefused: (each) => refused.push(each) }),
    turn,
    askedAt,
  );
  let last = first;
  if (first.kind !== "done" && !work.signal.aborted && !work.hasBegun?.()) {
    // By itself, a read's question can be told to be its own.
    if (turn === "read" && refused.length > 0 && work.listeners?.onElicit)
      last = await attempt(connection, hearing({ refusedBefore: refused }), "alone", Date.now());
    else if (first.kind === "fault" && mayRepeat(work.tool, first.fault))
      last = await attempt(connection, work, turn, Date.now());
  }
  if (last.kind === "done") return last.output;

  // A question that was refused may have been this call's, whatever error its server then made of that.
  const mayHaveBegun = work.hasBegun?.() || refused.length > 0;
  // A repeat that fails says nothing about what the first attempt did.
  for (const each of work.tool?.effect === "write" ? [first, last] : []) {
    if (each.kind === "fault" && (mayHaveBegun || !each.fault.facts.unseen)) {
      const repeat = last.kind === "failed" ? ` A repeat failed: ${last.error.message}` : "";
      throw new UnknownOutcome(connection.describe(each.fault) + repeat);
    }
  }
  throw last.kind === "failed" ? last.error : refusal(connection, last.fault);
}

function mayRepeat(tool: Definition | undefined, { facts }: Fault): boolean {
  if (facts.expired && facts.unseen) return true;
  return !facts.sessionIntact && !facts.tooLarge && (tool?.effect !== "write" || tool.idempotent);
}

async function attempt<T>(
  connection: Connection,
  { tool, signal, meta, listeners, run }: Work<T>,
  turn: Turn,
  askedAt: number,
): Promise<Attempt<T>> {
  let session: Session;
  let endTurn: () => void;
  try {
    session = await connection.sessionFor(tool, signal, askedAt);
    const leftMs = Math.max(0, askedAt + connection.setOutMs - Date.now());
    const overdue = (): Fault => new Fault("is busy with another call, which may be waiting for an answer");
    endTurn = await withDeadline(signal, leftMs, overdue, (giveUp) =>
      session.attribution.takeTurn(turn, giveUp),
    );
  } catch (error) {
    return {
      kind: "failed",
      error: error instanceof ToolError ? error : refusal(connection, faultOf(error)),
    };
  }
  try {
    return { kind: "done", output: await run(session.asker(signal, meta, listeners), session.modern) };
  } catch (error) {
    if (error instanceof ToolError) return { kind: "failed", error };
    const fault = faultOf(error);
    connection.report(session, fault);
    return { kind: "fault", fault };
  } finally {
    endTurn();
  }
}

function refusal(connection: Connection, fault: Fault): ToolError {
  const { signIn, tooLarge, final, remedy } = fault.facts;
  return signIn ?? new ToolError(connection.describe(fault), tooLarge || final ? remedy : TRY_LATER);
}
