import type { Config } from "../config/load.ts";
import { AppError } from "../runtime/errors.ts";

export interface AsPersonFlags {
  /** Whose tools to go by, where each person signs in. */
  as?: string;
  demo?: boolean;
}

export function personIn({ as }: AsPersonFlags, config: Config): string | null {
  return as === undefined ? null : identityOf(as, "--as", config);
}

export function identityOf(who: string, flag: string, { people }: Config): string {
  const id = people[who]?.[0] ?? who;
  if (id.includes(":")) return id;
  throw new AppError(
    "usage",
    `${flag} ${id} is neither a name under "people" nor an identity such as slack:U123.`,
  );
}
