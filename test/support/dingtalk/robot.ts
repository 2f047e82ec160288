import { randomUUID } from "node:crypto";
import { CLIENT_ID, type Organisation } from "./organisation.ts";
import { filled, must, Refusal, serialised } from "./refusal.ts";

export interface Webhook {
  to: string;
  expiresAt: number;
}

function fromKey({ robotCode, msgKey, msgParam }: any) {
  must(robotCode === CLIENT_ID, "robotCode must be the Client ID");
  const param = serialised(msgParam, "msgParam");
  must(Buffer.byteLength(msgParam) <= 15_000, "msgParam is too long", "invalidParameter.msgParam.tooLong");
  if (msgKey === "sampleText") {
    must(filled(param.content), "content is empty");
    return { title: "", markdown: param.content, plain: true };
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
  return {
    sendToGroup(body: any) {
      const message = fromKey(body);
      const group = organisation.groups[body.openConversationId];
      must(group, "openConversationId is no group");
      if (group.disbanded) throw new Refusal("group.disbanded");
      organisation.post({ ...message, to: body.openConversationId, via: "robot" });
      return { processQueryKey: randomUUID() };
    },

    sendToUsers(body: any) {
      const message = fromKey(body);
      const ids: string[] = body.userIds;
      must(Array.isArray(ids) && ids.length >= 1 && ids.length <= 20, "userIds must hold 1 to 20 ids");
      must(
        ids.every((id) => filled(id) && !id.startsWith("$:")),
        "userIds must be staff ids",
      );
      const invalidStaffIdList = ids.filter((id) => !(id in organisation.users));
      for (const to of ids) if (to in organisation.users) organisation.post({ ...message, to, via: "robot" });
      return { processQueryKey: randomUUID(), invalidStaffIdList, flowControlledStaffIdList: [] };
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
