import { WebAPIPlatformError, WebAPIRateLimitedError } from "@slack/web-api";
import { AppError, messageOf } from "../../core/errors.ts";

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

/** Refusals that no later attempt can change, and their remedies. Anything else is tried again. */
const FINAL: Record<string, string> = {
  is_archived: "Unarchive the channel, or ask in another.",
  not_in_channel: INVITE,
  channel_not_found: INVITE,
  thread_not_found: "The thread was deleted; ask again.",
  cannot_reply_to_message: "Ask again in a new message.",
  user_not_found: "Check the member ID, and that the person is still in the workspace.",
  user_not_visible: "The person shares no channel with the bot.",
  user_disabled: "The person has left the workspace.",
  cannot_dm_bot: INVITE,
  restricted_action: "Ask a workspace admin to let the bot post there.",
  messages_tab_disabled: "Turn on the Messages tab on the app's App Home page.",
  not_enabled: "Turn on the Home tab on the app's App Home page.",
  no_such_subteam: "Check that the user group is enabled, and that the config gives its ID, not its handle.",
  plan_upgrade_required: "User groups need a paid Slack plan. List the role's members in the config instead.",
  expired_trigger_id: "Slack allows three seconds from the click. Check how fast it and the database answer.",
  file_uploads_disabled: ALLOW_FILES,
  file_uploads_except_images_disabled: ALLOW_FILES,
  file_upload_size_restricted: ALLOW_FILES,
  storage_limit_reached: "Ask a workspace admin to free some file storage.",
  invalid_blocks: REPORT,
  invalid_arguments: REPORT,
  msg_blocks_too_long: REPORT,
  msg_blocks_too_many: REPORT,
  msg_too_long: REPORT,
  no_text: REPORT,
};

/** Slack's `error`, if it answered `ok: false`. */
function refusalOf(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? error.data.error : undefined;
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

/** Says what went wrong in a call made with the given token, what mends it, and whether to try again. */
export function explain(error: unknown, token: "bot" | "app" = "bot"): AppError {
  if (error instanceof AppError) return error;
  const again = { retryable: true, cause: error };
  if (error instanceof WebAPIRateLimitedError) {
    const message = `Slack asked for a pause of ${error.retryAfter} s.`;
    return new AppError("slack_rate_limited", message, { ...again, retryAfterMs: error.retryAfter * 1000 });
  }
  if (!(error instanceof WebAPIPlatformError)) {
    const remedy = "Check the network, Slack's status and SLACK_API_URL.";
    return new AppError("slack_unreachable", `Cannot reach Slack (${messageOf(error)}). ${remedy}`, again);
  }
  // A gateway's whole error page may stand in place of a code.
  const code = String(error.data.error).slice(0, 80);
  if (BAD_TOKEN.has(code) || (token === "app" && code === "missing_scope")) {
    return new AppError("slack_token", `Slack refused the token (${code}). ${TOKEN_REMEDY[token]}`, again);
  }
  if (code === "missing_scope") {
    const scope = "needed" in error.data ? `the scope ${error.data.needed}` : "a scope";
    const remedy = "Update it from `deskhand slack manifest`, then reinstall it.";
    return new AppError("slack_scope", `The Slack app lacks ${scope}. ${remedy}`, again);
  }
  const remedy = FINAL[code.replace(/^(restricted_action)_.*/, "$1")];
  const message = `Slack answered ${code}. ${remedy ?? "If it goes on, check Slack's status."}`;
  return new AppError("slack_refused", message, { retryable: !remedy, cause: error });
}
