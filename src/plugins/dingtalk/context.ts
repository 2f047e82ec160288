import type { Log } from "../../runtime/log.ts";
import type { DingTalkApi } from "./api.ts";
import type { DingTalkConfig } from "./config.ts";
import type { Organisation } from "./organisation.ts";
import type { Problems } from "./problems.ts";
import type { Words } from "./wording.ts";

export const TIMINGS = {
  /** An answer that is ready sooner is posted whole. */
  previewDelayMs: 1500,
  previewIntervalMs: 2000,
  /** How long answers come whole after DingTalk has refused a streaming card. */
  previewRestMs: 600_000,
  /** The first pause after a failure to connect. It doubles, up to thirty times this. */
  reconnectMs: 1000,
  pingIntervalMs: 30_000,
  pingTimeoutMs: 10_000,
  requestTimeoutMs: 15_000,
  /** DingTalk allows two seconds, the way there and back included. */
  clickDeadlineMs: 1500,
  repeatNoticeMs: 60_000,
  /** The first pause after a failure to commit a message. It doubles. */
  commitRetryMs: 2000,
};

/** What the parts of the channel share. */
export interface Context {
  config: Pick<DingTalkConfig, "cards" | "approvalTemplate" | "streamTemplate" | "checkGroupMembers">;
  api: DingTalkApi;
  organisation: Organisation;
  problems: Problems;
  words: Words;
  timings: typeof TIMINGS;
  log: Log;
}
