import type { SharedServices } from "../engine/services.ts";

export type TriggerNeeds = Pick<
  SharedServices,
  "store" | "people" | "policy" | "words" | "language" | "timezone" | "redact" | "masker" | "conceal" | "log"
>;
