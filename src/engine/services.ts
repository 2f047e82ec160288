import type { Channel, IncomingMessage } from "../channel-api/channel.ts";
import type { Connections } from "../connections/connections.ts";
import type { SignInSetup } from "../connections/needs.ts";
import type { Model } from "../model/model.ts";
import type { Ranker } from "../skills/ranking.ts";
import type { Skill } from "../skills/skill.ts";
import type { Db } from "../store/database.ts";
import type { RunRef } from "../store/messages.ts";
import type { Unasked } from "../store/records/unasked.ts";
import type { Observer } from "../telemetry/observer.ts";
import type { Language } from "../text/language.ts";
import type { Masker } from "../text/masking.ts";
import type { Redact } from "../text/secrets.ts";
import type { DecisionNeeds } from "../waits/kind.ts";

export type Said = Pick<IncomingMessage, "channel" | "key" | "address" | "user" | "text"> & {
  unasked?: Unasked | null;
};

/** Does the work of a decision or a control command in a transaction, and returns its answer as Markdown, if any. */
export type Control = (tx: Db, run: RunRef) => Promise<string>;

/** What the app builds once. No step sees it: `wiring.ts` gives each the few things that it needs. */
export interface SharedServices extends DecisionNeeds {
  model: Model | null;
  /** False where the config says that no model can. */
  seesPictures: boolean;
  /** As they stand now, since an edit takes effect without a restart. */
  skills(): Skill[];
  ranker: Ranker;
  connections: Connections;
  signInSetup: SignInSetup;
  /** Null for a message that is no decision or control command. */
  controlFor(run: Said & RunRef, patient: boolean): Promise<Control | null>;
  consoleUrl(): string;
  observer: Observer;
  language: Language;
  timezone: string;
  redact: Redact;
  masker: Masker;
  /** Each with the person or identity whose rights it uses, and where it posts. */
  triggers: readonly { name: string; as: string; room: string }[];
  /** The identities that no platform vouches for: the config's clients, and the demo's people. */
  clientIds: readonly string[];
  /** In milliseconds. Without it, everything is kept. */
  retention: number | undefined;
}

export type Services = SharedServices & { channel: Channel };
