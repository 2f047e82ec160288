import type { Authority } from "../gate/judge.ts";
import { unlessAborted, withDeadline } from "../runtime/abort.ts";
import { AppError } from "../runtime/errors.ts";
import type { Store } from "../store/queue.ts";
import type { Redact } from "../text/secrets.ts";
import type { SignIn } from "../tools/sign-in.ts";
import type { Keyring } from "./keyring.ts";

/** How this installation signs people in. */
export interface SignInSetup {
  keyring: Keyring;
  /** By the name of each service that has one. */
  signIns: ReadonlyMap<string, SignIn>;
  /** What `people` names besides chat identities, such as `linear:7`, by person. */
  accounts: Readonly<Record<string, readonly string[]>>;
  redirectUrl(): string;
  /** There is no `publicUrl`, or this process does not serve it. */
  mayNotLoad: boolean;
  isDown(service: string): boolean;
  /** The revocations under way, which a stop waits for. */
  revoking: Set<Promise<boolean>>;
}

/** Reading and renewing grants needs no running bot. */
export type VaultNeeds = Pick<Authority, "people" | "log"> & {
  store: Pick<Store, "db">;
  signInSetup: SignInSetup;
};

export type ConnectionNeeds = Authority & { store: Store; redact: Redact; signInSetup: SignInSetup };

export const SERVICE_MS = 20_000;

/** Gives a service a deadline, whether or not it heeds the signal. */
export function askService<T>(service: string, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const overdue = (): Error =>
    new AppError("sign_in_overdue", `${service} did not answer within ${SERVICE_MS / 1000} s.`, {
      retryable: true,
    });
  return withDeadline(new AbortController().signal, SERVICE_MS, overdue, (signal) =>
    unlessAborted(signal, () => ask(signal)),
  );
}
