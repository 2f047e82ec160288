import type { Envelope } from "../../channel-api/channel.ts";
import type { JsonObject } from "../../json/json.ts";
import { AppError } from "../../runtime/errors.ts";
import type { DingTalkApi } from "./api.ts";
import { isFault, refusal } from "./errors.ts";
import { text } from "./fields.ts";
import type { Message } from "./markup.ts";
import type { Address, Origin } from "./place.ts";

/** Only the robot API carries one. */
type FileMessage = { kind: "file"; mediaId: string; fileName: string; fileType: string };

type Key = string | undefined;

const MESSAGE_KEYS = { text: "sampleText", markdown: "sampleMarkdown", file: "sampleFile" };

/** Allows for our clock being a little behind. */
const EXPIRY_MARGIN_MS = 10_000;

/**
 * Posts by the session webhook while it is fresh, since that needs no permission; else by the robot API.
 * A group has no threads, so `mention` shows whose answer it is. Only the webhook can do that.
 * Only the robot API gives a key, by which a quote of the message names it.
 */
export async function post(
  api: DingTalkApi,
  delivery: Envelope,
  message: Message,
  mention = false,
): Promise<Key> {
  const { group, staffId } = delivery.address as Address;
  const { webhook } = delivery.origin as Origin;
  if (webhook && Date.now() < webhook.expiresAt - EXPIRY_MARGIN_MS && api.ownsWebhook(webhook.url)) {
    try {
      await api.webhook(webhook.url, webhookBody(message, mention && group ? staffId : undefined));
      return undefined;
    } catch (error) {
      // With no answer it may have arrived. The other way is tried only once the webhook has failed twice.
      const unsure = isFault(error, "unreachable") && !delivery.retry;
      if (unsure || isFault(error, "throttled", "content") || !(group || staffId)) throw error;
    }
  }
  return postAsRobot(api, delivery.address as Address, message);
}

export async function postAsRobot(
  api: DingTalkApi,
  { group, conversationId, staffId }: Address,
  message: Message | FileMessage,
): Promise<Key> {
  if (group && conversationId)
    return keyIn(
      await api.call("sendToGroup", { openConversationId: conversationId, ...robotBody(api, message) }),
    );
  if (staffId) return postToPerson(api, staffId, message);
  const remedy = "They must write again. If they are staff, publish the robot so that DingTalk names them.";
  throw new AppError(
    "dingtalk_refused",
    `A guest's DM cannot be answered after its webhook expires. ${remedy}`,
    {
      obstacle: "closed",
    },
  );
}

export async function postToPerson(
  api: DingTalkApi,
  staffId: string,
  message: Message | FileMessage,
): Promise<Key> {
  const answer = await api.call("sendToPerson", { userIds: [staffId], ...robotBody(api, message) });
  const names = (list: unknown): boolean => Array.isArray(list) && list.length > 0;
  // Both come with HTTP 200.
  if (names(answer.invalidStaffIdList)) throw refusal("staffId.notExisted");
  if (names(answer.flowControlledStaffIdList)) {
    throw new AppError("dingtalk_throttled", "DingTalk is holding back messages to this person for now.", {
      retryable: true,
    });
  }
  return keyIn(answer);
}

function keyIn({ processQueryKey }: JsonObject): Key {
  return text.parse(processQueryKey) || undefined;
}

function webhookBody(message: Message, staffId = ""): JsonObject {
  // An administrator chooses staff ids, and one could read as markup or as everyone.
  const atUserIds = /^(?!all$)[\w.-]+$/i.test(staffId) ? [staffId] : [];
  const foot = atUserIds.length > 0 ? `\n\n@${staffId}` : "";
  const fields: JsonObject =
    message.kind === "text"
      ? { content: message.content + foot }
      : { title: message.title, text: message.text + foot };
  return { msgtype: message.kind, [message.kind]: fields, at: { atUserIds, isAtAll: false } };
}

function robotBody({ robotCode }: DingTalkApi, { kind, ...fields }: Message | FileMessage): JsonObject {
  return {
    robotCode,
    msgKey: MESSAGE_KEYS[kind],
    msgParam: JSON.stringify(fields),
  };
}
