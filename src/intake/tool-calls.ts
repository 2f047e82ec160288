import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Inbox, Place } from "../channel-api/channel.ts";
import type { User } from "../channel-api/user.ts";
import type { SharedServices } from "../engine/services.ts";
import { toolsOpenTo } from "../gate/access.ts";
import { fingerprintOf } from "../gate/holds.ts";
import { judge } from "../gate/judge.ts";
import { channelOf } from "../gate/people.ts";
import { governs } from "../gate/policy/rules.ts";
import { isTooDeep, type JsonObject, TOO_DEEP } from "../json/json.ts";
import { approvalOf } from "../store/records/run.ts";
import { CALL_KEY, callRunById, callRunByKey, latestCallRun } from "../store/tool-calls.ts";
import { contextOf } from "../tools/context.ts";
import type { Tool } from "../tools/tool.ts";
import { type CallStatus, follow, statusOf } from "./call-status.ts";

export type OfferedTool = Pick<Tool, "name" | "description" | "parameters" | "effect" | "idempotent">;

export type ToolCall = { user: User; tool: string; args: JsonObject; idempotencyKey?: string };

export type CallAnswer =
  | { kind: "no_such_tool" | "refused"; why: string }
  | { kind: "read"; status: CallStatus }
  /** It went to the conversation for cards. `repeated` when an earlier, equal call stands for it. */
  | { kind: "request"; status: CallStatus; repeated: boolean };

/** Programs' calls of local tools, each a run of its own. Arguments and results are plain JSON. */
export interface ToolCalls {
  list(user: User): Promise<{ tools: OfferedTool[]; takesRequests: boolean }>;
  call(call: ToolCall): Promise<CallAnswer>;
  /** Null unless this very identity made the call. */
  status(user: User, id: string): Promise<CallStatus | null>;
}

type Room = { channel: string; placeFor(topic: string): Place };

const READS_CHANNEL = "client";
/** Long enough to tell a refusal from a card. */
const REQUEST_PATIENCE_MS = 3_000;
const QUEUE_PATIENCE_MS = 30_000;
/** Twice the time after which MCP clients give up on an answer. */
const RETRY_WINDOW_MS = 120_000;
const NO_ROOM = "no conversation takes approval cards. The operator can name one as mcp.approvalsIn.";

export function createToolCalls(
  services: SharedServices,
  inbox: Inbox,
  approvalsIn: string | undefined,
): ToolCalls {
  const { limits, store } = services;
  const room = approvalsIn === undefined ? null : roomNamed(services, approvalsIn);

  async function submit(
    call: ToolCall,
    tool: Tool,
    channel: string,
    key: string,
    place: Place,
  ): Promise<boolean> {
    const user = { ...call.user, delegated: true };
    const message = { ...place, channel, key, origin: {}, user, text: tool.name };
    const stored = await inbox.message({
      ...message,
      call: { tool: tool.name, args: call.args, effect: tool.effect },
    });
    return stored === "accepted";
  }

  async function read(call: ToolCall, tool: Tool): Promise<CallAnswer> {
    const key = CALL_KEY + randomUUID();
    await submit(call, tool, READS_CHANNEL, key, { thread: key, address: {} });
    const patienceMs = (tool.timeoutMs ?? limits.toolCall) + QUEUE_PATIENCE_MS;
    return { kind: "read", status: await follow(services, READS_CHANNEL, key, patienceMs) };
  }

  async function request(call: ToolCall, tool: Tool, { channel, placeFor }: Room): Promise<CallAnswer> {
    const key = await keyFor(services, channel, call);
    const repeated = !(await submit(call, tool, channel, key, placeFor(key)));
    return { kind: "request", status: await follow(services, channel, key, REQUEST_PATIENCE_MS), repeated };
  }

  return {
    async list(user) {
      const tools = (await toolsOpenTo(services, user))
        .filter(({ effect }) => room || effect === "read")
        .map(({ name, description, parameters, effect, idempotent }) => ({
          name,
          description,
          parameters,
          effect,
          idempotent,
        }));
      return { tools, takesRequests: room !== null };
    },
    async call(call) {
      const tool = (await toolsOpenTo(services, call.user)).find(({ name }) => name === call.tool);
      if (!tool) {
        const why = `There is no tool ${JSON.stringify(call.tool.slice(0, 128))} for you. List the tools again.`;
        return { kind: "no_such_tool", why };
      }
      if (!room && tool.effect === "write")
        return { kind: "no_such_tool", why: `${tool.name} is a write, and ${NO_ROOM}` };
      if (isTooDeep(call.args)) return { kind: "refused", why: `${TOO_DEEP} Send flatter ones.` };
      if (JSON.stringify(call.args).length > limits.messageChars) {
        return {
          kind: "refused",
          why: `The arguments may have at most ${limits.messageChars} characters. Send less.`,
        };
      }
      if (tool.effect === "read" && !(await needsApproval(services, tool, call))) return read(call, tool);
      if (room) return request(call, tool, room);
      return { kind: "refused", why: `A rule says that this call needs approval, and ${NO_ROOM}` };
    },
    async status(user, id) {
      const run = z.uuid().safeParse(id).success ? await callRunById(store.db, user.id, id) : null;
      return run ? statusOf(services, run) : null;
    },
  };
}

function roomNamed({ people, log }: SharedServices, name: string): Room | null {
  const directory = people.directoryOf(name);
  const channel = channelOf(name);
  if (directory?.placeIn(name, ""))
    return { channel, placeFor: (topic) => directory.placeIn(name, topic) as Place };
  const remedy = directory ? "Name a channel or a group by its id" : `Set the keys for ${channel}`;
  log.warn(
    {},
    `mcp.approvalsIn names ${name}, where no card can be posted, so writes are not offered. ${remedy}.`,
  );
  return null;
}

/** Only chooses the conversation. The run judges the call for itself, and reports bad arguments. */
async function needsApproval(
  services: SharedServices,
  tool: Tool,
  { user, args }: ToolCall,
): Promise<boolean> {
  const { policy, words, limits } = services;
  if (!policy.policy.some((rule) => rule.action === "ask" && governs(rule, tool))) return false;
  const callId = randomUUID();
  const signal = AbortSignal.timeout(tool.timeoutMs ?? limits.toolCall);
  const context = contextOf(words, { user, message: tool.name, callId, signal });
  // Rules see the arguments with their defaults filled in.
  const checked = await tool.check(args, context).catch(() => null);
  if (!checked) return false;
  const plan = { skill: "", tool: tool.name, args: checked, effect: tool.effect };
  return (await judge(services, plan, user)).kind === "ask";
}

/**
 * A retry gets the key of the call that it repeats, and so is a redelivery. A new call's key is made from
 * its predecessor's id, so that two copies which race agree on it.
 */
async function keyFor(
  { store }: SharedServices,
  channel: string,
  { user, tool, args, idempotencyKey }: ToolCall,
): Promise<string> {
  const prefix = CALL_KEY + fingerprintOf({ tool, args: { args, idempotencyKey } }, user.id);
  if (idempotencyKey !== undefined) return prefix;
  const latest = (start: string): ReturnType<typeof latestCallRun> =>
    latestCallRun(store.db, { userId: user.id, channel, prefix: start }, RETRY_WINDOW_MS);
  const twin = await latest(prefix);
  if (!twin) return prefix;
  if (twin.end === null) return twin.key;
  // After another request, the same one again is meant: close, reopen, close.
  if (twin.fresh && (await latest(CALL_KEY))?.id === twin.id) {
    const call = (await callRunByKey(store.db, channel, twin.key))?.calls[0];
    if (call && (approvalOf(call) || call.write)) return twin.key;
  }
  return `${prefix}:${twin.id}`;
}
