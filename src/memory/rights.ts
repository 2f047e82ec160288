import type { Room } from "../channel-api/directory.ts";
import type { User } from "../channel-api/user.ts";
import { type Access, barredSkills } from "../gate/access.ts";
import { type Authority, failingClosed, type Refusal } from "../gate/judge.ts";
import { channelOf } from "../gate/people.ts";
import type { Note } from "../store/notes/read.ts";
import type { Scope } from "../store/notes/scope.ts";
import { writtenAt } from "../store/notes/speakers.ts";
import type { Store } from "../store/queue.ts";
import { NOTE_WORDING } from "../text/wording/notes.ts";

/** Where a platform does not say who is in a room, having written there this lately shows it. */
const WRITTEN_WITHIN_MS = 86_400_000;

/** `user` has their directory name. */
type Admitted = { kind: "admitted"; user: User };

/** Whether this user may see and change notes at all. */
export function admit(needs: Authority, claimed: User): Promise<Admitted | Refusal> {
  const { people, words } = needs;
  const say = NOTE_WORDING[words.language].refused;
  return failingClosed(needs, async (): Promise<Admitted | Refusal> => {
    if (claimed.anonymous) return { kind: "refuse", why: say.anonymous };
    if (claimed.delegated) return { kind: "refuse", why: say.delegated };
    const { user, barred } = await people.admit(claimed);
    return barred ? { kind: "refuse", why: words.policy.barred[barred] } : { kind: "admitted", user };
  });
}

/** Where the operator keeps the `notes` skill to some people or rooms, typing a note is kept to them too. */
export async function barToKeeping(needs: Access, user: User, room?: Room): Promise<Refusal | null> {
  const why = (await barredSkills(needs, user, room)).get("notes");
  return why ? { kind: "refuse", why } : null;
}

/** Whose notes a person means in this room. With no room they are alone, as in the console. */
export async function scopeIn(
  needs: Authority,
  user: User,
  room: Room | undefined,
): Promise<Scope | Refusal> {
  const { people, words } = needs;
  if (!room || room.direct) return { kind: "person", identities: people.identitiesOf(user.id) };
  if (room.unproven && !(await platformLetsRead(needs, user, room.id)))
    return { kind: "refuse", why: NOTE_WORDING[words.language].refused.notInRoom };
  return { kind: "room", id: room.id };
}

/** From anywhere: their own note, or a room's if they added it, could read it there, or are an admin. */
export async function mayForget(
  needs: Authority & { store: Store },
  user: User,
  { room, authorId }: Note,
  here: Room | undefined,
): Promise<boolean> {
  const { people, store } = needs;
  if (people.isAmong(user.id, [authorId])) return true;
  if (!room) return false;
  if (here?.id === room && !here.unproven) return true;
  const directory = people.directoryOf(room);
  const couldRead = directory?.mayRead
    ? await platformLetsRead(needs, user, room)
    : (await writtenAt(store.db, channelOf(room), people.identitiesOf(user.id), WRITTEN_WITHIN_MS))
        .map((address) => directory?.roomOf(address))
        .some((there) => there?.id === room && !there.unproven);
  return couldRead || people.isAdmin(user.id);
}

/** Doubt means no. */
async function platformLetsRead({ people, log }: Authority, user: User, room: string): Promise<boolean> {
  const directory = people.directoryOf(room);
  const place = directory?.placeIn(room, "");
  const theirs = people.identitiesOf(user.id).filter((id) => channelOf(id) === channelOf(room));
  const answers = await Promise.all(
    theirs.map(
      (id) =>
        place &&
        directory
          ?.mayRead?.(id, place.address)
          .catch((err: unknown) => log.warn({ err, room }, "could not tell who is in a room")),
    ),
  );
  return answers.includes(true);
}
