import { isIP } from "node:net";
import { AppError, causesOf, messageOf } from "../../runtime/errors.ts";
import { isOutageStatus, type Obstacle, willPass } from "../../runtime/obstacle.ts";

/** What a failure means for us. DingTalk's HTTP status does not tell: a stale token is a 400. */
export type Fault = keyof typeof OBSTACLES;

const OBSTACLES = {
  keys: "token",
  token: "token",
  permission: "permission",
  address: "forbidden",
  throttled: "outage",
  quota: "quota",
  template: "format",
  size: "format",
  duplicate: "unknown",
  content: "content",
  nobody: "closed",
  closed: "closed",
  refused: "unknown",
  unreachable: "outage",
} satisfies Record<string, Obstacle>;

const CODES: [Fault, RegExp][] = [
  ["keys", /^(invalidClientIdOrSecret|authFailed)$/],
  ["token", /^(InvalidAuthentication|40014|42001)$/],
  ["permission", /AccessTokenPermissionDenied$|^60011$/],
  ["address", /IpNotInWhiteList$|^60020$/],
  ["throttled", /QpsLimit|too\.?fast$|^too\.many\.|^(90018|90002|410100)$/i],
  ["quota", /ApiCountLimitForOrg$|^90020$/],
  ["template", /^param\.template/],
  ["size", /msgParam\.tooLong$|^460101$/],
  ["duplicate", /^param\.cardAlreadyExist$/],
  ["content", /^contain\.|^param\.contentUnsafe$|^43010[1-4]$/],
  ["nobody", /^(33012|60121)$/],
  ["closed", /^(group\.disbanded|staffId\.notExisted|300001)$/],
  // DingTalk's "system busy".
  ["unreachable", /^-1$/],
];

const REMEDIES: Record<string, string> = {
  "group.disbanded": "The group no longer exists.",
  "staffId.notExisted": "The person has left the organisation, or the app is not visible to them.",
  "50002":
    "The app may not read this person. Widen 通讯录权限范围 (Contacts scope) under 权限管理 (Permissions) at open-dev.dingtalk.com.",
  "invalidParameter.robotCode.downloadCode": "The file's download code has expired.",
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

type Answer = { status?: number; permission?: string; detail?: string };

/** Explains DingTalk's answer to a call that needs `permission`. `detail` is its own account, which is never repeated. */
export function refusal(
  code: string,
  { status = 200, detail = "", permission = permissionIn(detail) }: Answer = {},
): AppError {
  const fault = CODES.find(([, codes]) => codes.test(code))?.[0] ?? faultOfStatus(code, status);
  // A gateway's whole error page may stand in place of a code.
  const said = code.slice(0, 80) || (status < 300 ? "with something that is not JSON" : `HTTP ${status}`);
  const refused = `DingTalk answered ${said}. ${REMEDIES[code] ?? "Check that the robot is published and is in the chat."}`;
  const messages: Record<Fault, string> = {
    keys: `DingTalk refused the keys (${said}). Set DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET from the app's 凭证与基础信息 (Credentials) page at open-dev.dingtalk.com.`,
    token: `DingTalk refused a new access token (${said}). Check that DINGTALK_API_URL and DINGTALK_OAPI_URL lead to the same service.`,
    permission: `The DingTalk app lacks the permission ${permission}. Add it under 权限管理 (Permissions) at open-dev.dingtalk.com, then publish a new version.`,
    address: `DingTalk does not take calls from ${addressIn(detail)} (${said}). Add it under 安全设置 (Security) → 服务器出口 IP (Server IP addresses) at open-dev.dingtalk.com.`,
    throttled: `DingTalk asked for a pause (${said}).`,
    quota:
      "The organisation's monthly DingTalk API quota is spent. Raise it at open-dev.dingtalk.com, or wait for next month; `dingtalk.replies: plain` spends less.",
    template: `DingTalk refused a card template (${said}). Publish it, and check dingtalk.approvalTemplate and dingtalk.streamTemplate.`,
    size: `DingTalk found the message too long (${said}). Please report this as a bug.`,
    duplicate: "DingTalk already has this card.",
    content: `DingTalk's content check refused the message (${said}). Ask in another way.`,
    nobody: `DingTalk knows no such person (${said}). Check the user id.`,
    closed: refused,
    refused,
    unreachable: `DingTalk answered ${said}. Check DingTalk's status, DINGTALK_API_URL and DINGTALK_OAPI_URL.`,
  };
  const obstacle = fault === "unreachable" ? obstacleOfStatus(code, status) : OBSTACLES[fault];
  return new AppError(`dingtalk_${fault}`, messages[fault], {
    obstacle,
    retryable: willPass(obstacle),
    retryAfterMs: fault === "throttled" ? THROTTLE_MS : undefined,
  });
}

function faultOfStatus(code: string, status: number): Fault {
  if (status === 429) return "throttled";
  if (status === 401) return "keys";
  // An answer with no code is some gateway's, and does not say whether the call took effect.
  return code === "" || isOutageStatus(status) ? "unreachable" : "refused";
}

function obstacleOfStatus(code: string, status: number): Obstacle {
  if (code === "-1" || status === 500) return "fault";
  return isOutageStatus(status) ? "outage" : "unknown";
}

function permissionIn(detail: string): string {
  return /\[([\w.]{1,64})[\],]/.exec(detail)?.[1] ?? "that this call needs";
}

/** Behind NAT, only DingTalk knows the address that it sees. */
function addressIn(detail: string): string {
  const words = detail.slice(0, 1000).match(/[\da-f:.]*[\da-f]/gi) ?? [];
  const address = words.flatMap((word) => [word, word.replace(/^:/, "")]).find((word) => isIP(word));
  return address ? `the address ${address}` : "this server's address";
}

/** Keeps no cause and no URL, since a URL may hold a ticket, a token or a webhook's session. */
export function unreachable(error: unknown): AppError {
  const why = messageOf(causesOf(error).at(-1)).replace(/\S*\?\S+/g, "a URL");
  const remedy = "Check the network, DingTalk's status, DINGTALK_API_URL and DINGTALK_OAPI_URL.";
  return new AppError("dingtalk_unreachable", `Cannot reach DingTalk (${why}). ${remedy}`, {
    retryable: true,
  });
}
