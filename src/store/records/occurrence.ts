import type { CardLine } from "../../channel-api/card.ts";
import type { IncomingMessage } from "../../channel-api/channel.ts";
import type { Json } from "../../json/json.ts";
import type { Part } from "../../parts/part.ts";

/** One payload or event, as its trigger has read it. What people or a model will see of it is masked. */
export type Occurrence = {
  /** A digest that its redeliveries share, where the sender names them. */
  id?: string;
  /** Digests of its key, and of its body before masking. */
  key: string;
  digest: string;
  body: Json;
  /** The field of the body whose changes are shown, if not all are. */
  subject?: string;
  /** What the model reads, where that is not the body. */
  parts?: Part[];
  /** The kind of event, where a header names it. */
  kind?: string;
  lines: CardLine[];
  input: Record<string, string>;
  post?: Pick<IncomingMessage, "channel" | "thread" | "address" | "origin">;
};
