import type { Editing } from "../approvals/edit.ts";
import type { Channel } from "../core/channel.ts";
import type { createMasker } from "../core/masking.ts";
import type { Model } from "../core/model.ts";
import type { Observer } from "../core/observer.ts";
import type { Redact } from "../core/secrets.ts";
import type { Skill } from "../core/skill.ts";
import type { Ranker } from "../skills/ranking.ts";

/** Everything that advancing a run depends on. */
export interface Services extends Editing {
  model: Model | null;
  /** As they stand now, since an edit takes effect without a restart. */
  skills(): Skill[];
  ranker: Ranker;
  channel: Channel;
  consoleUrl(): string;
  observer: Observer;
  redact: Redact;
  masker: ReturnType<typeof createMasker>;
}

export type SharedServices = Omit<Services, "channel">;
