import type { User } from "../channel-api/user.ts";
import type { Control, SharedServices } from "../engine/services.ts";
import { consentsOf, setConsent } from "../store/triggers/consents.ts";
import { connectionCommand } from "../text/connections-command.ts";
import { TRIGGER_WORDING } from "../text/wording/triggers.ts";
import type { Menu } from "./menus.ts";

// A trigger uses a person's own accounts only once that person has said so, under `/connections`.

type Needs = Pick<SharedServices, "store" | "people" | "language" | "signInSetup" | "triggers">;

export const LENDING_ACTION = /^(?:(allow|允许)|disallow|禁止)\s*([\w-]+)$/i;

export async function lendingItems(needs: Needs, user: User): Promise<Menu["items"]> {
  const { title, accounts: say } = TRIGGER_WORDING[needs.language];
  const hasOwn = [...needs.signInSetup.signIns.values()].some(({ mode }) => mode === "each");
  const theirs = hasOwn ? triggersOf(needs, user) : [];
  const lent = theirs.length > 0 ? await consentsOf(needs.store.db, needs.people.identitiesOf(user.id)) : [];
  return theirs.map(({ name }) => {
    const action = lent.includes(name) ? "disallow" : "allow";
    const buttons = [{ label: say[action](name), command: connectionCommand(action, name) }];
    return { label: title(name), value: action === "allow" ? say.withheld : say.lent, buttons };
  });
}

/** `answer` says something to this person alone. */
export function lend(
  needs: Needs,
  user: User,
  { name, allowed }: { name: string; allowed: boolean },
  answer: (text: string) => Control,
): Control {
  const say = TRIGGER_WORDING[needs.language].accounts;
  const trigger = triggersOf(needs, user).find((each) => each.name === name);
  if (!trigger) return answer(say.notYours(name));
  const person = { userId: user.id, identities: needs.people.identitiesOf(user.id) };
  return async (tx, run) => {
    const markdown = await answer(allowed ? say.allowed(name, trigger.room) : say.disallowed(name))(tx, run);
    await setConsent(tx, name, person, allowed);
    return markdown;
  };
}

function triggersOf({ triggers, people }: Needs, user: User): Needs["triggers"] {
  return triggers.filter(({ as }) => people.isAmong(user.id, [as]));
}
