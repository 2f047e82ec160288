import { randomUUID } from "node:crypto";
import { type CardRules, update } from "./cards.ts";
import type { SentFile } from "./files.ts";
import {
  CLIENT_ID,
  CORP_ID,
  GROUP,
  type Organisation,
  ROBOT_ID,
  type SeenMessage,
  TEMPLATES,
} from "./organisation.ts";
import { CARD_TOPIC, MESSAGE_TOPIC, type Stream } from "./stream.ts";

const CLICK_DEADLINE_MS = 2000;
const WEBHOOK_LIFE_MS = 90 * 60_000;

export interface Saying {
  /** Default: `GROUP`. With `null`, the sender's own chat with the robot. */
  group?: string | null;
  /** How `senderStaffId` comes. Default: as it is for a member, and absent for anyone else. */
  staffId?: "empty" | "absent";
  /** How long the webhook lasts, as the message states. Default: 90 minutes. */
  webhookLifeMs?: number;
  /** How long to wait for the acknowledgement. */
  ackWithinMs?: number;
  /** Laid over the message's own fields. */
  fields?: object;
}

interface Clicking {
  /** Where the button's id comes. Default: `params.id`, or `params.action` on an own template. */
  shape?: "params.id" | "params.action" | "actionIds";
  ackWithinMs?: number;
  /** The bot's answer never reaches the card. */
  loseAck?: boolean;
  fields?: object;
}

interface Wiring {
  organisation: Organisation;
  stream: Stream;
  rules: CardRules & { messageQuotaSpent: boolean };
  lateClicks: number[];
  webhookFor(to: string, expiresAt: number): string;
  codeFor(file: SentFile): string;
}

/** One message of a forwarded record: words, a file, a picture or a further record. `from` is a display name. */
export type Forwarded = { from: string } & (
  | { text: string }
  | { file: SentFile }
  | { picture: SentFile }
  | { record: Forwarded[] }
);

const A_PICTURE: SentFile = {
  bytes: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
    "base64",
  ),
};

export const senderIdOf = (user: string) => `$:LWCP_v1:$${Buffer.from(user).toString("base64")}`;

/** What people do in DingTalk. Anyone who is not in the directory is an outsider, with no staff id. */
export function people({ organisation, stream, rules, lateClicks, webhookFor, codeFor }: Wiring) {
  async function send(user: string, body: object, { group = GROUP, ...saying }: Saying = {}) {
    const member = organisation.users[user];
    const { staffId = member ? undefined : "absent", webhookLifeMs = WEBHOOK_LIFE_MS } = saying;
    const expiresAt = Date.now() + webhookLifeMs;
    const spent = { text: undefined, content: undefined, errorCode: 20001, errorMessage: "调用量已超过上限" };
    const data = {
      msgId: `msg${randomUUID()}==`,
      createAt: Date.now(),
      conversationId: group ?? `cidDm/${user}==`,
      conversationType: group ? "2" : "1",
      ...(group && {
        conversationTitle: organisation.groups[group]?.title,
        isInAtList: true,
        atUsers: [{ dingtalkId: ROBOT_ID }],
      }),
      senderId: senderIdOf(user),
      senderNick: member?.name ?? user,
      ...(staffId === "empty" && { senderStaffId: "" }),
      ...(!staffId && { senderStaffId: user, senderCorpId: CORP_ID, isAdmin: false }),
      chatbotCorpId: CORP_ID,
      chatbotUserId: ROBOT_ID,
      robotCode: CLIENT_ID,
      sessionWebhook: webhookFor(group ?? user, expiresAt),
      sessionWebhookExpiredTime: expiresAt,
      ...body,
      ...(rules.messageQuotaSpent && spent),
      ...saying.fields,
    };
    const deliver = async (ackWithinMs?: number) => {
      const ack = await stream.push("CALLBACK", MESSAGE_TOPIC, data, ackWithinMs);
      if (ack?.code === 200 && ack.data?.response !== null)
        organisation.violations.push("ack: no null response");
      return ack?.code === 200;
    };
    const acked = await deliver(saying.ackWithinMs);
    /** `redeliver` sends the same `msgId` under a new frame id. */
    return { msgId: data.msgId, to: group ?? user, acked, redeliver: () => deliver() };
  }

  const say = (user: string, text: string, saying?: Saying, more?: object) => {
    const content = saying?.group === null ? text : ` ${text}`;
    return send(user, { msgtype: "text", text: { content, ...more } }, saying);
  };

  /** Presses a button as `message` showed it, even if it has been redrawn since. */
  async function click(user: string, message: SeenMessage, label: string, clicking: Clicking = {}) {
    const button = message.buttons.find((button) => button.label === label);
    if (!button) throw new Error(`No button "${label}" on: ${message.text}`);
    if (button.url) {
      if (!button.url.startsWith("dtmd://dingtalkclient/sendMessage?"))
        throw new Error(`A link: ${button.url}`);
      const group = message.to in organisation.groups ? message.to : null;
      const { acked } = await say(user, new URL(button.url).searchParams.get("content")!, { group });
      return { acked, response: undefined };
    }
    const card = organisation.cards.get(message.outTrackId!)!;
    if (card.callbackType !== "STREAM") return { acked: false, response: undefined };
    const { shape = card.template === TEMPLATES.own ? "params.action" : "params.id" } = clicking;
    const node = ["single_button_node_ocljy2j7wg2"];
    const cardPrivateData = {
      "params.id": { actionIds: node, params: { id: button.id, text: label } },
      "params.action": { actionIds: node, params: { action: button.id } },
      actionIds: { actionIds: [button.id], params: {} },
    }[shape];
    const content = JSON.stringify({ cardPrivateData });
    const data = {
      ...{
        type: "actionCallback",
        outTrackId: card.outTrackId,
        corpId: CORP_ID,
        userId: user,
        userIdType: 1,
      },
      ...{ spaceType: "im", spaceId: card.to, extension: "{}", content, value: content, ...clicking.fields },
    };
    const began = Date.now();
    const ack = await stream.push("CALLBACK", CARD_TOPIC, data, clicking.ackWithinMs);
    if (ack && Date.now() - began > CLICK_DEADLINE_MS) lateClicks.push(Date.now() - began);
    const response = ack?.data?.response;
    try {
      if (response && !clicking.loseAck) update(organisation, card, response, rules);
    } catch (error) {
      organisation.violations.push(`a click's answer: ${(error as Error).message}`);
    }
    return { acked: ack?.code === 200, response };
  }

  const fileContent = (file: SentFile) => ({
    ...{ spaceId: "1", fileId: "2" },
    ...{ fileName: file.name, downloadCode: codeFor(file) },
  });

  /** Only the summary has the names. Both it and the list are JSON in a string. */
  function recordContent(entries: Forwarded[]): object {
    const shapes = entries.map((entry) => {
      if ("text" in entry) return { line: entry.text, msgType: "text", content: entry.text };
      if ("file" in entry) return { line: "[文件]", msgType: "file", content: fileContent(entry.file) };
      if ("record" in entry)
        return { line: "[聊天记录]", msgType: "chatRecord", content: recordContent(entry.record) };
      return { line: "[图片]", msgType: "picture", content: { downloadCode: codeFor(entry.picture) } };
    });
    return {
      summary: JSON.stringify(shapes.map(({ line }, at) => `${entries[at]!.from}:${line}`)),
      chatRecord: JSON.stringify(
        shapes.map(({ line: _, ...shape }, at) => ({ senderId: senderIdOf(entries[at]!.from), ...shape })),
      ),
    };
  }

  /** Quotes a message of any `msgType`, by u300 unless `replied` names another `senderId`. */
  function quoteAny(user: string, text: string, replied: object, saying?: Saying) {
    const repliedMsg = { msgId: `msg${randomUUID()}==`, senderId: senderIdOf("u300"), ...replied };
    const fields = { originalMsgId: repliedMsg.msgId, ...saying?.fields };
    return say(user, text, { ...saying, fields }, { isReplyMsg: true, repliedMsg });
  }

  return {
    /** Sends any `msgtype`, with its fields. */
    send,
    click,
    quoteAny,
    mention: (user: string, text: string, saying?: Saying) => say(user, text, saying),
    dm: (user: string, text: string, saying?: Saying) => say(user, text, { ...saying, group: null }),
    /** A string is text, and `{ picture: true }` any picture. In a group the mention stays, as the first item. */
    richText(user: string, items: (string | { picture: true | SentFile })[], saying?: Saying) {
      const richText = [...(saying?.group === null ? [] : ["@Deskhand"]), ...items].map((item) =>
        typeof item === "string"
          ? { text: item }
          : { type: "picture", downloadCode: codeFor(item.picture === true ? A_PICTURE : item.picture) },
      );
      return send(user, { msgtype: "richText", content: { richText } }, saying);
    },
    voice: (user: string, recognition?: string) =>
      send(user, { msgtype: "audio", content: { recognition, downloadCode: codeFor({}) } }, { group: null }),
    picture: (user: string, saying?: Saying, picture = A_PICTURE) =>
      send(user, { msgtype: "picture", content: { downloadCode: codeFor(picture) } }, saying),
    /** Always a DM, since a group delivers no file. There, use `quoteFile`. */
    file: (user: string, file: SentFile) =>
      send(user, { msgtype: "file", content: fileContent(file) }, { group: null }),
    /** A record has no words of its sender's, and so no mention: it is a DM. */
    forward: (user: string, entries: Forwarded[]) =>
      send(user, { msgtype: "chatRecord", content: recordContent(entries) }, { group: null }),
    /** `quoted` is the quoted words, or the whole `content` in any of its shapes. */
    quote(user: string, text: string, quoted: string | object | undefined, saying?: Saying) {
      const content = typeof quoted === "string" ? { text: quoted } : quoted;
      return quoteAny(user, text, { msgType: "text", content }, saying);
    },
    quoteFile: (user: string, text: string, file: SentFile, saying?: Saying) =>
      quoteAny(user, text, { msgType: "file", content: fileContent(file) }, saying),
    /** Quotes the robot's card or answer where it stands. Its words do not come along. */
    quoteRobot: (user: string, text: string, { key, to }: SeenMessage) =>
      quoteAny(
        user,
        text,
        { msgType: "interactiveCard", senderId: ROBOT_ID },
        { group: to in organisation.groups ? to : null, fields: { originalProcessQueryKey: key } },
      ),
  };
}
