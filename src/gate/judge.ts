import type { User } from "../channel-api/user.ts";
import { hasCode, messageOf } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import type { Plan } from "../store/records/run.ts";
import { requestersOf, type Terms, type Wait } from "../store/records/wait.ts";
import type { Wording } from "../text/wording/wording.ts";
import { isLookUpOutage, type People } from "./people.ts";
import { hasAnswers, rulingOnAnswers } from "./policy/answers.ts";
import { type Policy, REQUESTER } from "./policy/config.ts";
import { ASK_REQUESTER, needsRoles, type Ruling, rulingFor } from "./policy/rules.ts";

export interface Authority {
  policy: Policy;
  people: People;
  words: Wording;
  log: Log;
  /** The caller can try again later, so an outage of a directory is thrown, and is no refusal. */
  patient?: boolean;
}

/** Plain text, in the bot's language. */
export type Refusal = { kind: "refuse"; why: string };

export type Asking = Extract<Ruling, { kind: "ask" }>;

export type Judgement = Extract<Ruling, { kind: "allow" }> | Asking | Refusal;

export const ASK_THE_REQUESTER: Asking = { kind: "ask", terms: ASK_REQUESTER, expiresIn: undefined };

type Subject = Pick<Plan, "tool" | "effect" | "args" | "skill" | "editors" | "dialogue" | "personal">;

/** Turns a look-up that failed into a refusal that says why. */
export async function failingClosed<T>(
  { words, log, patient }: Authority,
  decide: () => Promise<T>,
): Promise<T | Refusal> {
  try {
    return await decide();
  } catch (err) {
    if (!hasCode(err, "lookup_failed") || (patient && isLookUpOutage(err))) throw err;
    log.error({ err }, "a membership could not be looked up");
    return { kind: "refuse", why: words.policy.lookupFailed(messageOf(err)) };
  }
}

/** What the rules say of a call. */
export function judge(
  authority: Authority,
  subject: Subject,
  user: User,
  now = new Date(),
): Promise<Judgement> {
  const { policy, people, words } = authority;
  const { tool, effect, args, skill, personal } = subject;
  return failingClosed(authority, async () => {
    const { id, name, email = "" } = user;
    const roles = needsRoles(policy.policy, { name: tool, effect })
      ? await people.rolesOf(id, effect === "write")
      : [];
    const asker = { id, name, email, roles, person: people.personOf(id) };
    const call = { tool, effect, args, skill, user: asker, now, personal, trigger: user.trigger };
    const ruling =
      effect === "write" && hasAnswers(subject)
        ? rulingOnAnswers(policy.policy, call, subject)
        : rulingFor(policy.policy, call);
    // What a rule lets someone do freely, nobody else may decide for them.
    if (ruling.kind === "allow" && subject.editors?.some((editor) => !people.isAmong(editor.id, [id])))
      return ASK_THE_REQUESTER;
    if (ruling.kind === "refuse") {
      return { kind: "refuse", why: words.join(words.policy.refused(ruling.rule), ruling.reason ?? "") };
    }
    return ruling.kind === "broken"
      ? { kind: "refuse", why: words.policy.broken(ruling.rule, ruling.why) }
      : ruling;
  });
}

/** The people who could approve, unless there are too few of them. */
export function findApprovers(
  authority: Authority,
  terms: Terms,
  asking: Pick<Wait, "requester" | "editors">,
): Promise<{ kind: "found"; ids: string[] } | Refusal> {
  const { people, words } = authority;
  const { requester } = asking;
  return failingClosed(authority, async () => {
    const { ids, complete } = await people.approversUnder(terms, requestersOf(asking));
    const voiceless =
      requester.anonymous || (requester.delegated && people.identitiesOf(requester.id).length === 1);
    const able = ids.filter((id) => !(voiceless && id === requester.id));
    if (!complete || able.length >= terms.quorum) return { kind: "found", ids: able };
    const who = approversOf(terms, requester.name, words);
    const why =
      able.length < ids.length && requester.anonymous
        ? words.policy.anonymous
        : words.policy.tooFew(terms.quorum, who, able.length);
    return { kind: "refuse", why };
  });
}

/** The different people among an approval's voters who may approve under these terms, as of now. */
export async function validVoters({ people }: Authority, approval: Wait, terms: Terms): Promise<string[]> {
  const valid = new Set<string>();
  for (const { user } of approval.votes) {
    const allowed = await people.mayApprove(user, terms, requestersOf(approval));
    if (allowed && !(await people.admit(user, true)).barred) valid.add(people.personOf(user.id));
  }
  return [...valid];
}

/** Who may decide, as in "finance" or "Mei or finance". */
export function approversOf({ approvers }: Terms, requesterName: string, { card }: Wording): string {
  return card.anyOf(approvers.map((name) => (name === REQUESTER ? requesterName : name)));
}
