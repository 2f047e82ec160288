import { z } from "zod";
import { duration } from "../../runtime/duration.ts";

export const PUBLIC_APPROVAL_TEMPLATE = "1366a1eb-bc54-4859-ac88-517c56a9acb1.schema";
const PUBLIC_STREAM_TEMPLATE = "02fcf2f4-5e02-4a85-b672-46d1f715543e.schema";

const template = z.string().trim().min(1, "copy the template's id from DingTalk's card builder");

/** The `dingtalk:` key of deskhand.yaml. */
export const dingtalkOptions = z.strictObject({
  replies: z.enum(["stream", "plain"]).default("stream"),
  /** Without cards, requests go out as text and nothing streams. */
  cards: z.boolean().default(true),
  approvalTemplate: template.default(PUBLIC_APPROVAL_TEMPLATE),
  streamTemplate: template.default(PUBLIC_STREAM_TEMPLATE),
  /** Off by default, since the call is billed and not in DingTalk's manual. */
  checkGroupMembers: z.boolean().default(false),
  monthlyCalls: z.int().positive().default(5000),
  forgetAfter: duration.prefault("2h"),
});

export type DingTalkConfig = {
  clientId: string;
  clientSecret: string;
  apiUrl?: string;
  oapiUrl?: string;
} & z.output<typeof dingtalkOptions>;
