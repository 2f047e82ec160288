import { isFailing, type SourceStatus } from "../runtime/source-status.ts";
import type { Language } from "../text/language.ts";
import { SOURCE_WORDING } from "../text/wording/sources.ts";
import type { Wording } from "../text/wording/wording.ts";

/** Why a server is not ready, for anyone who talks to the bot. */
export function noticeOf({ name, state, signIn, cause }: SourceStatus, words: Wording): string {
  const say = SOURCE_WORDING[words.language];
  if (state === "down" || state === "refused") return words.join(say[state](name), cause ?? "");
  return say.signIn[signIn ?? "shared"](name);
}

/** The same for whoever runs a command, with what mends it. `person` is the command's `--as`. */
export function noticeForOperator(source: SourceStatus, language: Language, person?: string): string {
  const { name, state, signIn, cause, remedy, output } = source;
  const say = SOURCE_WORDING[language];
  if (state === "down" || state === "refused")
    return [say[state](name), cause, output && say.lastOutput(output), `→ ${remedy}`]
      .filter(Boolean)
      .join("\n");
  if (signIn !== "each") return say.signIn.shared(name);
  return person ? say.notSignedIn(name, person) : say.eachSignsIn(name);
}

/** Why a skill whose needs are not met cannot be used: the servers that it waits for, or else what to set up. */
export function whyUnavailable(
  skill: { name: string; requires?: { setup: string } },
  awaited: readonly SourceStatus[],
  words: Wording,
): string {
  const say = SOURCE_WORDING[words.language];
  if (awaited.length === 0)
    return words.join(words.policy.skillUnavailable(skill.name), skill.requires?.setup ?? "");
  const notices = awaited.map((source) => noticeOf(source, words));
  const mayPass = awaited.some(isFailing);
  return words.join(say.notNow(skill.name), ...notices, mayPass ? say.tryLater : "");
}
