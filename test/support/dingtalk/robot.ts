import { randomUUID } from "node:crypto";
import { crc32, inflateRawSync } from "node:zlib";
import { isImage } from "../images.ts";
import { CLIENT_ID, type Organisation } from "./organisation.ts";
import { filled, must, Refusal, serialised } from "./refusal.ts";

export interface Webhook {
  to: string;
  expiresAt: number;
}

/** Finds an archive's only file as a reader does, from the directory at its end. */
function unzip(zip: Buffer) {
  const end = zip.subarray(-22);
  must(end.readUInt32LE(0) === 0x06054b50 && end.readUInt16LE(10) === 1, "not an archive of one file");
  const listed = zip.subarray(end.readUInt32LE(16));
  const entry = zip.subarray(listed.readUInt32LE(42));
  const data = entry.subarray(30 + entry.readUInt16LE(26) + entry.readUInt16LE(28));
  const bytes = inflateRawSync(data.subarray(0, listed.readUInt32LE(20)));
  must(crc32(bytes) === listed.readUInt32LE(16), "the archive is damaged");
  return { name: listed.toString("utf8", 46, 46 + listed.readUInt16LE(28)), content: bytes.toString() };
}

function fromKey({ robotCode, msgKey, msgParam }: any, media: Map<string, Buffer>) {
  must(robotCode === CLIENT_ID, "robotCode must be the Client ID");
  const param = serialised(msgParam, "msgParam");
  must(Buffer.byteLength(msgParam) <= 15_000, "msgParam is too long", "invalidParameter.msgParam.tooLong");
  if (msgKey === "sampleText") {
    must(filled(param.content), "content is empty");
    return { title: "", markdown: param.content, plain: true };
  }
  if (msgKey === "sampleFile") {
    must(["xlsx", "pdf", "zip", "rar", "doc", "docx"].includes(param.fileType), "unsupported fileType");
    must(filled(param.fileName) && media.has(param.mediaId), "fileName and mediaId are required");
    must(param.fileName.endsWith(`.${param.fileType}`), "fileType is not the name's");
    const bytes = media.get(param.mediaId)!;
    const file = param.fileType === "zip" ? unzip(bytes) : { name: param.fileName, content: "", bytes };
    return { title: param.fileName, markdown: "", file };
  }
  must(["sampleMarkdown", "sampleActionCard6"].includes(msgKey), `unknown msgKey ${msgKey}`);
  must(filled(param.title) && filled(param.text), "title and text are required");
  const buttons = (msgKey === "sampleActionCard6" ? [1, 2] : []).map((n) => ({
    label: param[`buttonTitle${n}`],
    url: param[`buttonUrl${n}`],
  }));
  for (const { label, url } of buttons) must(filled(label) && filled(url), "two buttons are required");
  return { title: param.title, markdown: param.text, buttons };
}

function fromType(body: any) {
  must(["text", "markdown", "actionCard"].includes(body.msgtype), `unknown msgtype ${body.msgtype}`, 40035);
  const { title, text, content, btns = [] } = body[body.msgtype] ?? {};
  if (body.msgtype === "text") {
    must(filled(content), "content is empty", 40035);
    return { title: "", markdown: content, plain: true };
  }
  must(filled(title) && filled(text), "title and text are required", 40035);
  const buttons = btns.map((button: any) => ({ label: button.title, url: button.actionURL }));
  for (const { label, url } of buttons) must(filled(label) && filled(url), "a button is incomplete", 40035);
  return { title, markdown: text, buttons };
}

export function robotApi(organisation: Organisation, webhooks: Map<string, Webhook>) {
  const media = new Map<string, Buffer>();
  return {
    upload({ type, name, bytes }: any) {
      must(
        type === "image"
          ? isImage(name, bytes)
          : type === "file" && /\.(docx?|xlsx?|pptx?|zip|pdf|rar)$/.test(name),
        "unsupported file type",
        40005,
      );
      must(bytes.length <= 20 * 2 ** 20, "the file is too large", 40006);
      const id = `@${randomUUID()}`;
      (type === "image" ? organisation.images : media).set(id, bytes);
      return { errcode: 0, media_id: id, type };
    },

    sendToGroup(body: any) {
      const message = fromKey(body, media);
      const group = organisation.groups[body.openConversationId];
      must(group, "openConversationId is no group");
      if (group.disbanded) throw new Refusal("group.disbanded");
      const key = randomUUID();
      organisation.post({ ...message, key, to: body.openConversationId, via: "robot" });
      return { processQueryKey: key };
    },

    sendToUsers(body: any) {
      const message = fromKey(body, media);
      const ids: string[] = body.userIds;
      must(Array.isArray(ids) && ids.length >= 1 && ids.length <= 20, "userIds must hold 1 to 20 ids");
      must(
        ids.every((id) => filled(id) && !id.startsWith("$:")),
        "userIds must be staff ids",
      );
      const invalidStaffIdList = ids.filter((id) => !(id in organisation.users));
      const key = randomUUID();
      for (const to of ids)
        if (to in organisation.users) organisation.post({ ...message, key, to, via: "robot" });
      return { processQueryKey: key, invalidStaffIdList, flowControlledStaffIdList: [] };
    },

    webhook(body: any, query: URLSearchParams) {
      const webhook = webhooks.get(query.get("session") ?? "");
      must(webhook, "no such session", 300001);
      if (webhook.expiresAt <= Date.now()) throw new Refusal(300001, "session expired");
      must(Buffer.byteLength(JSON.stringify(body)) <= 20_000, "the body is too long", 460101);
      const message = fromType(body);
      if (body.at?.isAtAll) organisation.pings.push("isAtAll");
      const mentions = (body.at?.atUserIds ?? []).filter((id: string) => message.markdown.includes(`@${id}`));
      organisation.post({ ...message, mentions, to: webhook.to, via: "webhook" });
      return { errcode: 0, errmsg: "ok" };
    },
  };
}
