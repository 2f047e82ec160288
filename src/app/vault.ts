import type { Vault } from "../plugins/vault.ts";
import { AppError } from "../runtime/errors.ts";

const refuse = (): Promise<never> =>
  Promise.reject(new AppError("no_vault", "This command has no database, so it knows of no sign-in."));

export const NO_VAULT: Vault = { grant: refuse, renew: refuse, kept: refuse, forget: refuse };
