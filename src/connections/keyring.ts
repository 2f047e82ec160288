import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { type JsonObject, parseJson } from "../json/json.ts";
import { AppError } from "../runtime/errors.ts";

export const SHORTEST_KEY = 32;
export const MAKE_A_KEY = "the output of: openssl rand -hex 32";
export const SET_A_KEY = `Set DESKHAND_SECRET_KEY in .env to ${MAKE_A_KEY}`;

export function noKeyFor(services: readonly string[]): string {
  return `There is no key to encrypt the sign-ins to ${services.join(", ")} with.`;
}

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG = { authTagLength: 16 };

/** Names the row that a secret belongs in. It opens nowhere else. */
export type Binding = readonly (string | boolean)[];

/** The keys of `DESKHAND_SECRET_KEY`. The first encrypts, and any of them decrypts. */
export class Keyring {
  /** They tell which key sealed something, and nothing about that key. */
  readonly ids: readonly string[];
  readonly #keys: Map<string, Buffer>;

  constructor(secrets: readonly string[]) {
    const derive = (secret: string, use: string, bytes: number): Buffer =>
      Buffer.from(hkdfSync("sha256", secret, "deskhand", use, bytes));
    this.#keys = new Map(
      secrets.map((secret) => [derive(secret, "key id", 6).toString("hex"), derive(secret, "vault", 32)]),
    );
    this.ids = [...this.#keys.keys()];
  }

  /** @throws if there is none. */
  first(): [id: string, key: Buffer] {
    const [first] = this.#keys;
    if (!first) throw new AppError("no_secret_key", `There is no key to encrypt sign-ins with. ${SET_A_KEY}`);
    return first;
  }

  seal(value: JsonObject, binding: Binding): string {
    const [id, key] = this.first();
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce, TAG).setAAD(Buffer.from(JSON.stringify(binding)));
    const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return [id, ...[nonce, text, cipher.getAuthTag()].map((part) => part.toString("base64url"))].join(".");
  }

  /** Null if its key is missing, or it has been altered or moved. */
  open(sealed: string | null, binding: Binding): JsonObject | null {
    const [id = "", ...parts] = sealed?.split(".") ?? [];
    const [nonce, text, tag] = parts.map((part) => Buffer.from(part, "base64url"));
    const key = this.#keys.get(id);
    if (!key || !nonce || !text || !tag) return null;
    try {
      const decipher = createDecipheriv(CIPHER, key, nonce, TAG);
      decipher.setAAD(Buffer.from(JSON.stringify(binding))).setAuthTag(tag);
      return parseJson(Buffer.concat([decipher.update(text), decipher.final()]).toString()) as JsonObject;
    } catch {
      return null;
    }
  }
}
