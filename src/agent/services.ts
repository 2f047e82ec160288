import type { Channel } from "../core/channel.ts";
import type { Language } from "../core/language.ts";
import type { Limits } from "../core/limits.ts";
import type { Log } from "../core/log.ts";
import type { Model } from "../core/model.ts";
import type { Redact } from "../core/secrets.ts";
import type { Skill } from "../core/skill.ts";
import type { Wording } from "../core/wording/wording.ts";
import type { Store } from "../store/queue.ts";
import type { Registry } from "../tools/registry.ts";

/** Everything that advancing a run depends on. */
export interface Services {
  store: Store;
  model: Model | null;
  skills: readonly Skill[];
  registry: Registry;
  channel: Channel;
  limits: Limits;
  language: Language;
  timezone: string;
  words: Wording;
  redact: Redact;
  log: Log;
}
