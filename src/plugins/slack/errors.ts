import {
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from "@slack/web-api";
import { AppError, messageOf } from "../../runtime/errors.ts";
import { isOutageStatus, type Obstacle, willPass } from "../../runtime/obstacle.ts";
import type { SlackWording } from "./wording.ts";

const BAD_TOKEN = new Set([
  "invalid_auth",
  "not_authed",
  "token_revoked",
  "token_expired",
  "account_inactive",
  "not_allowed_token_type",
]);

const TOKEN_REMEDY = {
  bot: "Set SLACK_BOT_TOKEN to the xoxb- token on the app's OAuth & Permissions page.",
  app: "Set SLACK_APP_TOKEN to an xapp- token with connections:write, from the app's Basic Information page.",
};

const INVITE = "Invite the bot to the channel.";
const ALLOW_FILES = "Ask a workspace admin to allow such uploads.";
const REPORT = "Please report this as a bug.";
const WAIT = "If it goes on, check Slack's status.";
const ASK_ADMIN = "Ask a workspace admin to let the bot post there.";
const CHECK_ROUTE = "Check SLACK_API_URL, and any proxy on the way to Slack.";

/** The refusals that we know, with their remedies. Only the first two groups end by themselves. */
const REFUSALS: [Obstacle, Record<string, string>][] = [
  [
    "outage",
    {
      ratelimited: WAIT,
      rate_limited: WAIT,
      service_unavailable: WAIT,
      team_added_to_org: WAIT,
      org_login_required: WAIT,
      external_channel_migrating: WAIT,
    },
  ],
  ["fault", { internal_error: WAIT, fatal_error: WAIT, request_timeout: WAIT }],
  [
    "closed",
    {
      is_archived: "Unarchive the channel, or ask in another.",
      not_in_channel: INVITE,
      channel_not_found: INVITE,
      thread_not_found: "The thread was deleted; ask again.",
      cannot_reply_to_message: "Ask again in a new message.",
      user_not_found: "Check the member ID, and that the person is still in the workspace.",
      user_not_visible: "The person shares no channel with the bot.",
      user_disabled: "The person has left the workspace.",
      cannot_dm_bot: INVITE,
      restricted_action: ASK_ADMIN,
      posting_to_channel_denied: ASK_ADMIN,
      ekm_access_denied: ASK_ADMIN,
      messages_tab_disabled: "Turn on the Messages tab on the app's App Home page.",
    },
  ],
  [
    "forbidden",
    {
      not_enabled: "Turn on the Home tab on the app's App Home page.",
      no_such_subteam:
        "Check that the user group is enabled, and that the config gives its ID, not its handle.",
      plan_upgrade_required:
        "User groups need a paid Slack plan. List the role's members in the config instead.",
      expired_trigger_id:
        "Slack allows three seconds from the click. Check how fast it and the database answer.",
      file_uploads_disabled: ALLOW_FILES,
      file_uploads_except_images_disabled: ALLOW_FILES,
      file_upload_size_restricted: ALLOW_FILES,
      file_type_not_allowed: ALLOW_FILES,
      storage_limit_reached: "Ask a workspace admin to free some file storage.",
    },
  ],
  [
    "format",
    {
      invalid_blocks: REPORT,
      invalid_arguments: REPORT,
      msg_blocks_too_long: REPORT,
      msg_blocks_too_many: REPORT,
      msg_too_long: REPORT,
      no_text: REPORT,
    },
  ],
];

/** Slack's `error`, if it answered `ok: false`. A gateway's whole error page may stand in its place. */
function refusalOf(error: unknown): string | undefined {
  const code: unknown = error instanceof WebAPIPlatformError && error.data.error;
  return typeof code === "string" && /^[\w.:-]{1,80}$/.test(code) ? code : undefined;
}

export function isRefusal(error: unknown, ...codes: string[]): boolean {
  return codes.includes(refusalOf(error) ?? "");
}

/** Whether a failed call surely changed nothing. Slack's own faults may follow a partial success. */
export function hadNoEffect(error: unknown): boolean {
  if (error instanceof WebAPIRateLimitedError) return true;
  return (
    refusalOf(error) !== undefined && !isRefusal(error, "internal_error", "fatal_error", "request_timeout")
  );
}

export function isBadToken(error: unknown): boolean {
  return BAD_TOKEN.has(refusalOf(error) ?? "");
}

/** Whether Slack refused a call for a reason that neither time nor a new token or scope will mend. */
export function isFinal(error: unknown): boolean {
  return refusalOf(error) !== undefined && !explain(error).retryable;
}

/** Says what went wrong in a call made with the given token, what mends it, and whether to wait for that. */
export function explain(error: unknown, token: "bot" | "app" = "bot"): AppError {
  if (error instanceof AppError) return error;
  const [code, obstacle, message] = diagnose(error, token);
  const retryAfterMs = error instanceof WebAPIRateLimitedError ? error.retryAfter * 1000 : undefined;
  return new AppError(code, message, { obstacle, retryable: willPass(obstacle), retryAfterMs, cause: error });
}

/** Why something could not be read, for the person who asked. `scopes` are all those that the reading needs. */
export function forPeople(error: unknown, words: SlackWording, scopes?: string): string {
  const { retryable, retryAfterMs } = explain(error);
  if (error instanceof WebAPIPlatformError && isRefusal(error, "missing_scope"))
    return words.lacks(scopes ?? ("needed" in error.data ? String(error.data.needed) : "a scope"));
  if (retryAfterMs !== undefined) return words.limited(Math.ceil(retryAfterMs / 1000));
  const code = refusalOf(error);
  return code && (!retryable || isBadToken(error)) ? words.refused(code) : words.unreachable;
}

type Diagnosis = [code: string, obstacle: Obstacle, message: string];

const UNREADABLE: Diagnosis = [
  "slack_refused",
  "unknown",
  `The answer from Slack could not be read. ${CHECK_ROUTE}`,
];

function diagnose(error: unknown, token: "bot" | "app"): Diagnosis {
  if (error instanceof WebAPIPlatformError) return diagnoseRefusal(error, token);
  if (error instanceof WebAPIRateLimitedError) {
    return ["slack_rate_limited", "outage", `Slack asked for a pause of ${error.retryAfter} s.`];
  }
  // The SDK has no class for a 429 that lacks Retry-After.
  if (messageOf(error).startsWith("Retry header")) {
    return ["slack_rate_limited", "outage", "Slack asked for a pause."];
  }
  // It also trips over JSON that is no object, and calls that a failed request.
  if (error instanceof WebAPIRequestError && /^Cannot \w+ propert/.test(error.original.message))
    return UNREADABLE;
  if (error instanceof WebAPIHTTPError && !isOutageStatus(error.statusCode)) {
    return ["slack_refused", "unknown", `Slack answered HTTP ${error.statusCode}. ${CHECK_ROUTE}`];
  }
  if (error instanceof WebAPIHTTPError || error instanceof WebAPIRequestError) {
    const obstacle = error instanceof WebAPIHTTPError && error.statusCode === 500 ? "fault" : "outage";
    const remedy = "Check the network, Slack's status and SLACK_API_URL.";
    return ["slack_unreachable", obstacle, `Cannot reach Slack (${messageOf(error)}). ${remedy}`];
  }
  return ["slack_failed", "unknown", `A call to Slack failed (${messageOf(error)}). ${REPORT}`];
}

function diagnoseRefusal(error: WebAPIPlatformError, token: "bot" | "app"): Diagnosis {
  const code = refusalOf(error);
  if (!code) return UNREADABLE;
  if (BAD_TOKEN.has(code) || (token === "app" && code === "missing_scope")) {
    return ["slack_token", "token", `Slack refused the token (${code}). ${TOKEN_REMEDY[token]}`];
  }
  if (code === "missing_scope") {
    const scope = "needed" in error.data ? `the scope ${error.data.needed}` : "a scope";
    const remedy = "Update it from `deskhand slack manifest`, then reinstall it.";
    return ["slack_scope", "permission", `The Slack app lacks ${scope}. ${remedy}`];
  }
  const kind = code.replace(/^(restricted_action)_.*/, "$1");
  const [obstacle = "unknown", remedies] = REFUSALS.find(([, known]) => Object.hasOwn(known, kind)) ?? [];
  const remedy = remedies?.[kind] ?? "Look that code up in Slack's API reference, or ask a workspace admin.";
  return ["slack_refused", obstacle, `Slack answered ${code}. ${remedy}`];
}
