import { AppError, causesOf, messageOf } from "../../core/errors.ts";

/** What a failure means for us. DingTalk's HTTP status does not tell: a stale token is a 400. */
export type Fault =
  | "keys"
  | "token"
  | "permission"
  | "throttled"
  | "quota"
  | "template"
  | "duplicate"
  | "content"
  | "nobody"
  | "refused"
  | "unreachable";

const CODES: [Fault, RegExp][] = [
  ["keys", /^(invalidClientIdOrSecret|authFailed)$/],
  ["token", /^(InvalidAuthentication|40014|42001)$/],
  ["permission", /AccessTokenPermissionDenied$|^60011$/],
  ["throttled", /QpsLimit|too\.?fast$|^too\.many\.|^(90018|90002|410100)$/i],
  ["quota", /ApiCountLimitForOrg$|^90020$/],
  ["template", /^param\.template/],
  ["duplicate", /^param\.cardAlreadyExist$/],
  ["content", /^contain\.|^param\.contentUnsafe$|^43010[1-4]$/],
  ["nobody", /^(33012|60121)$/],
  // DingTalk's "system busy".
  ["unreachable", /^-1$/],
];

const REMEDIES: Record<string, string> = {
  "group.disbanded": "The group no longer exists.",
  "staffId.notExisted": "The person has left the organisation, or the app is not visible to them.",
  "50002":
    "The app may not read this person. Widen 通讯录权限范围 (Contacts scope) under 权限管理 (Permissions) at open-dev.dingtalk.com.",
  "300001": "The session webhook has expired; ask again.",
};

const THROTTLE_MS = 1000;

export const STREAM_QUOTA_SPENT =
  "The organisation's monthly Webhook and Stream quota is spent, so DingTalk delivers messages without their text. Raise the quota at open-dev.dingtalk.com, or wait for next month.";

export function isFault(error: unknown, ...faults: Fault[]): error is AppError {
  return error instanceof AppError && faults.some((fault) => error.code === `dingtalk_${fault}`);
}

/** Whether the same call may well succeed in a moment, with nobody mending anything. */
export function isPassing(error: unknown): boolean {
  return !(error instanceof AppError) || isFault(error, "unreachable", "throttled", "token");
}

/** Explains DingTalk's answer to a call that needs `permission`. */
export function refusal(code: string, status = 200, permission = "that this call needs"): AppError {
  const fault = CODES.find(([, codes]) => codes.test(code))?.[0] ?? faultOfStatus(code, status);
  // A gateway's whole error page may stand in place of a code.
  const said = code.slice(0, 80) || `HTTP ${status}`;
  const messages: Record<Fault, string> = {
    keys: `DingTalk refused the keys (${said}). Set DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET from the app's 凭证与基础信息 (Credentials) page at open-dev.dingtalk.com.`,
    token: `DingTalk refused a new access token (${said}). Check that DINGTALK_API_URL and DINGTALK_OAPI_URL lead to the same service.`,
    permission: `The DingTalk app lacks the permission ${permission}. Add it under 权限管理 (Permissions) at open-dev.dingtalk.com, then publish a new version.`,
    throttled: `DingTalk asked for a pause (${said}).`,
    quota:
      "The organisation's monthly DingTalk API quota is spent. Raise it at open-dev.dingtalk.com, or wait for next month; `dingtalk.replies: plain` spends less.",
    template: `DingTalk refused a card template (${said}). Publish it, and check dingtalk.approvalTemplate and dingtalk.streamTemplate.`,
    duplicate: "DingTalk already has this card.",
    content: `DingTalk's content check refused the message (${said}). Ask in another way.`,
    nobody: `DingTalk knows no such person (${said}). Check the user id.`,
    refused: `DingTalk answered ${said}. ${REMEDIES[code] ?? "Check that the robot is published and is in the chat."}`,
    unreachable: `DingTalk answered ${said}. Check DingTalk's status, DINGTALK_API_URL and DINGTALK_OAPI_URL.`,
  };
  return new AppError(`dingtalk_${fault}`, messages[fault], {
    retryable: !["template", "duplicate", "content", "nobody", "refused"].includes(fault),
    retryAfterMs: fault === "throttled" ? THROTTLE_MS : undefined,
  });
}

function faultOfStatus(code: string, status: number): Fault {
  if (status === 429) return "throttled";
  if (status === 401) return "keys";
  // An answer with no code is some gateway's. An unknown 403, such as an IP allow list, can be mended.
  return code === "" || status >= 500 || status === 403 ? "unreachable" : "refused";
}

/** Keeps no cause and no URL, since a URL may hold a ticket, a token or a webhook's session. */
export function unreachable(error: unknown): AppError {
  const why = messageOf(causesOf(error).at(-1)).replace(/\S*\?\S+/g, "a URL");
  const remedy = "Check the network, DingTalk's status, DINGTALK_API_URL and DINGTALK_OAPI_URL.";
  return new AppError("dingtalk_unreachable", `Cannot reach DingTalk (${why}). ${remedy}`, {
    retryable: true,
  });
}
