import type { JsonObject } from "../json/json.ts";
import type { Grant } from "../tools/sign-in.ts";

export type { Grant };

/**
 * Credentials, encrypted with `DESKHAND_SECRET_KEY` and shared by all replicas. A `service` is what people sign in
 * to, and has the name of its `ToolSource`.
 * `userId` is any identity of a person, or null for the shared account. Without a key or a database, each method
 * throws an `AppError` that says so.
 */
export interface Vault {
  /** As it is stored now, so that a disconnection on any replica counts at once. */
  grant(service: string, userId: string | null): Promise<Grant | null>;
  /**
   * Replaces a grant's secret, under a lock that all replicas share. If the stored grant is no longer `stale`,
   * that one is returned and `renew` is not called. `renew` gives null to mark it lapsed. If it throws, nothing changes.
   */
  renew(stale: Grant, renew: (signal: AbortSignal) => Promise<JsonObject | null>): Promise<Grant | null>;
  /** A secret of the installation, such as a registered client. The first that `make` gives is kept, for all replicas. */
  secret(service: string, key: string, make: () => Promise<JsonObject>): Promise<JsonObject>;
  deleteSecret(service: string, key: string): Promise<void>;
}
