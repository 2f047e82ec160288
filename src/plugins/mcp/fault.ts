import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import { isJsonObject } from "../../json/json.ts";
import { parseOutside } from "../../json/outside.ts";
import { messageOf } from "../../runtime/errors.ts";
import { unreachedIn } from "../../runtime/unreached.ts";
import type { SignInNeeded } from "../../tools/sign-in.ts";

interface FaultFacts {
  /** The request certainly never reached a tool. Without proof, leave it out. */
  unseen?: boolean;
  /** The server has forgotten the session, or no longer takes the token. */
  expired?: boolean;
  /** The session is as good as before. */
  sessionIntact?: boolean;
  /** The answer passed the limit, as it would again. */
  tooLarge?: boolean;
  status?: number;
  /** Of a JSON-RPC error. */
  code?: number;
  data?: unknown;
  remedy?: string;
  /** Trying later would not help, so whoever asked is told the remedy. */
  final?: boolean;
  /** Signing in would help. */
  signIn?: SignInNeeded;
}

/** Why a request has no result. The message continues "The MCP server …". */
export class Fault extends Error {
  override name = "Fault";
  readonly facts: FaultFacts;

  constructor(message: string, facts: FaultFacts = {}) {
    super(message);
    this.facts = facts;
  }
}

const REJECTED_STATUSES = new Set([400, 401, 402, 403, 404, 405, 406, 407, 410, 413, 415, 422, 429, 431]);
const HEADER_MISMATCH = -32020;
export const OTHER_REVISION: number = ProtocolErrorCode.UnsupportedProtocolVersion;
const REJECTED_CODES = new Set([
  PARSE_ERROR,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  INVALID_PARAMS,
  HEADER_MISMATCH,
  ProtocolErrorCode.MissingRequiredClientCapability,
]);
// How the official SDKs report a bad result, after the tool has run. They label it as a refusal.
const AFTER_THE_TOOL =
  /Output validation error|Invalid tools\/call result|Invalid task creation result|validation errors? for \w+Output\b/;
// An internal error, a timeout or a lost connection, as the SDK's first and second generations word them.
const NO_VERDICT = /^MCP error -(32603|32001|32000):|^(Request timed out|Connection closed)$/;

/** Whether an `isError` result is a server SDK's wrapping of a fault that would be no refusal if it came bare. */
export function wrapsFault(text: string): boolean {
  return AFTER_THE_TOOL.test(text) || NO_VERDICT.test(text);
}

/** Whether an `isError` result is a server SDK's wrapping of any JSON-RPC error. */
export function wrapsError(text: string): boolean {
  return /^MCP error -?\d+:/.test(text);
}

export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof ProtocolError) return rpcFault(error);
  const unreached = unreachedIn(error);
  if (unreached) {
    const remedy = "Check that it is running, and that its url is right.";
    return new Fault(`cannot be reached at ${unreached.host} (${unreached.reason})`, {
      unseen: true,
      remedy,
    });
  }
  // fetch says only "fetch failed", and keeps the reason in `cause`.
  if (error instanceof Error && error.cause) return faultOf(error.cause);
  return new Fault(`gave no usable answer (${messageOf(error)})`);
}

function rpcFault({ code, message, data }: { code: number; message: string; data?: unknown }): Fault {
  if (code === OTHER_REVISION) {
    return new Fault("accepts none of the revisions of MCP that Deskhand offered", {
      code,
      unseen: true,
      // A new session agrees on a revision again.
      expired: true,
      remedy: "Turn on its support for a revision from 2024-11-05 to 2026-07-28.",
    });
  }
  const unseen = REJECTED_CODES.has(code) && !AFTER_THE_TOOL.test(message);
  const said = message.replace(/^(MCP error -?\d+: )+/, "");
  return new Fault(`answered with error ${code}: ${said}`, { unseen, sessionIntact: true, code, data });
}

export function httpFault(
  status: number,
  body: string,
  sent: { inSession: boolean; modern?: boolean },
): Fault {
  const answer = parseOutside(body);
  const { code, message = "", data } = isJsonObject(answer) && isJsonObject(answer.error) ? answer.error : {};
  // Since 2026, these two statuses also carry a request's own error.
  const ownError = sent.modern && isJsonObject(answer) && (answer.id ?? null) !== null;
  if (
    (status === 400 || status === 404) &&
    typeof code === "number" &&
    (ownError || code === OTHER_REVISION)
  ) {
    return rpcFault({ code, message: `${message}`, data });
  }
  const said = body.trimStart().startsWith("<") ? "" : body.replace(/\s+/g, " ").trim();
  return new Fault(`answered HTTP ${status}${said && `: ${said}`}`, {
    status,
    unseen:
      REJECTED_STATUSES.has(status) && !body.includes(`${INTERNAL_ERROR}`) && !AFTER_THE_TOOL.test(body),
    expired: status === 404 && sent.inSession,
    sessionIntact: status === 413 || status === 429,
    remedy: remedyFor(status),
  });
}

function remedyFor(status: number): string | undefined {
  if (status === 401 || status === 403) return "Check the token in its headers, or its oauth settings.";
  if (status === 404 || status === 405) return "Check the path of its url, which often ends in /mcp or /sse.";
  return undefined;
}
