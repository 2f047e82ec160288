import type { JsonObject } from "../../core/json.ts";
import { type ToolContext, ToolError, type ToolOutput, UnknownOutcome } from "../../core/tool.ts";
import type { Definition } from "./definitions.ts";
import { type Fault, faultOf } from "./fault.ts";
import { readResult } from "./result.ts";
import type { Session } from "./session.ts";

const TRY_LATER = "Nothing was changed. Try again later, or tell whoever runs this bot.";

/** What a call needs of its server. */
export interface Connection {
  /**
   * A live session on which the tool is still as defined. Sends no call.
   *
   * @throws `ToolError` when the tool has changed, else `Fault`.
   */
  sessionFor(tool: Definition, signal: AbortSignal): Promise<Session>;
  report(session: Session, fault: Fault): void;
  /** These two give text that holds no secret. */
  describe(fault: Fault): string;
  hideSecrets(text: string): string;
}

type Attempt =
  | { kind: "done"; output: ToolOutput }
  | { kind: "failed"; error: ToolError }
  | { kind: "fault"; fault: Fault };

/** Runs a tool. A write goes out a second time only if the first provably went unseen, or it is idempotent. */
export async function callTool(
  connection: Connection,
  tool: Definition,
  args: JsonObject,
  context: ToolContext,
): Promise<ToolOutput> {
  const first = await attempt(connection, tool, args, context);
  const again = first.kind === "fault" && !context.signal.aborted && mayRepeat(tool, first.fault);
  const last = again ? await attempt(connection, tool, args, context) : first;
  if (last.kind === "done") return last.output;

  // A repeat that fails says nothing about what the first attempt did.
  for (const each of tool.effect === "write" ? [first, last] : []) {
    if (each.kind === "fault" && !each.fault.facts.unseen) {
      const repeat = last.kind === "failed" ? ` A repeat failed: ${last.error.message}` : "";
      throw new UnknownOutcome(connection.describe(each.fault) + repeat);
    }
  }
  throw last.kind === "failed" ? last.error : refusal(connection, last.fault);
}

function mayRepeat(tool: Definition, { facts }: Fault): boolean {
  if (facts.expired && facts.unseen) return true;
  return !facts.sessionIntact && (tool.effect === "read" || tool.idempotent);
}

async function attempt(
  connection: Connection,
  tool: Definition,
  args: JsonObject,
  { user, idempotencyKey, signal }: ToolContext,
): Promise<Attempt> {
  let session: Session;
  try {
    session = await connection.sessionFor(tool, signal);
  } catch (error) {
    return {
      kind: "failed",
      error: error instanceof ToolError ? error : refusal(connection, faultOf(error)),
    };
  }
  try {
    const _meta = { "deskhand.app/user": user.id, "deskhand.app/idempotency-key": idempotencyKey };
    const params = { name: tool.remoteName, arguments: args, _meta };
    const { output, failed } = readResult(await session.request({ method: "tools/call", params }, signal));
    if (failed) return { kind: "failed", error: new ToolError(connection.hideSecrets(output.text)) };
    return { kind: "done", output };
  } catch (error) {
    const fault = faultOf(error);
    connection.report(session, fault);
    return { kind: "fault", fault };
  }
}

function refusal(connection: Connection, fault: Fault): ToolError {
  return new ToolError(connection.describe(fault), TRY_LATER);
}
