import type { IncomingMessage } from "../channel-api/channel.ts";
import type { Room } from "../channel-api/directory.ts";
import type { User } from "../channel-api/user.ts";
import type { Control, Said, SharedServices } from "../engine/services.ts";
import { failingClosed, type Refusal } from "../gate/judge.ts";
import { parseMemory, parseRemember } from "../memory/commands.ts";
import { keepNote, noSuchNote } from "../memory/keep.ts";
import { admit, barToKeeping, mayForget, scopeIn } from "../memory/rights.ts";
import { deleteNote } from "../store/notes/change.ts";
import { findNote, type Note, pageOfNotes } from "../store/notes/read.ts";
import { inScope, type Scope } from "../store/notes/scope.ts";
import { PRIVATE } from "../store/ownership.ts";
import { clip } from "../text/clip.ts";
import { AS_TYPED, type Composer } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { oneLine } from "../text/visible.ts";
import { NOTE_WORDING } from "../text/wording/notes.ts";
import { type Menu, showMenu } from "./menus.ts";

type Message = Said & Partial<Pick<IncomingMessage, "origin" | "parts" | "uploads">>;

/** Who sent a command, and where. */
type Asker = { kind: "asker"; user: User; room: Room | undefined; composer: Composer };

/** Two cards. */
const PAGE = 10;
const LONGEST_SEARCH = 100;
/** A note that is listed alone, as by its id, is shown whole. */
const LONGEST_LISTED = 300;

/** Answers `/remember TEXT` and `/remember replace ID TEXT`. */
export async function rememberControl(
  needs: SharedServices,
  message: Message,
  rest: string,
): Promise<Control> {
  const { words, people } = needs;
  const say = NOTE_WORDING[words.language].command;
  const asker = await askerOf(needs, message);
  if (asker.kind === "refuse") return refusing(asker);
  const typed = (command: string): string => words.instruction(command, asker.composer);
  const { origin = {}, parts = [], uploads = [] } = message;
  const leftOut = parts.length + uploads.length > 0 ? say.onlyTyped : "";
  const { text: given, replaces } = parseRemember(rest);
  if (given.trim() === "") {
    const replace = typed(`/remember ${say.replace} ${say.id} ${say.text}`);
    return async () =>
      words.join(leftOut, say.usage(typed(`/remember ${say.text}`), replace, typed("/memory")));
  }
  const scope =
    (await barToKeeping(needs, asker.user, asker.room)) ?? (await scopeIn(needs, asker.user, asker.room));
  if (scope.kind === "refuse") return refusing(scope);
  const text = (await people.directoryOn(message.channel)?.inFull?.(given, origin)) ?? given;

  return async (tx, run) => {
    const kept = await keepNote(needs, tx, { scope, text, replaces }, { user: asker.user, runId: run.id });
    if (kept.kind === "refuse") return plain(kept.why);
    const { note, notice } = kept;
    // The room may not have seen the command, and should know what it is now told.
    const shown = asker.room?.unproven && note.room && plain(`${note.authorName}: ${oneLine(note.text)}`);
    const advice = words.join(leftOut, say.toForget(typed(forgetCommand(needs, note.id))));
    return [shown, plain(notice), advice].filter(Boolean).join("\n\n");
  };
}

/** Answers `/memory [WORDS] [page N]` with the notes that are used here, and `/memory forget ID`. */
export async function memoryControl(needs: SharedServices, message: Message, rest: string): Promise<Control> {
  const asker = await askerOf(needs, message);
  if (asker.kind === "refuse") return refusing(asker);
  const command = parseMemory(rest);
  if (command.kind === "forget") return forget(needs, asker, command.id);
  const scope = await scopeIn(needs, asker.user, asker.room);
  return scope.kind === "refuse" ? refusing(scope) : list(needs, message, asker, scope, command);
}

async function askerOf(needs: SharedServices, { channel, address, user }: Said): Promise<Asker | Refusal> {
  const directory = needs.people.directoryOn(channel);
  const admission = await admit(needs, user);
  if (admission.kind === "refuse") return admission;
  if (!directory && !PRIVATE.includes(channel))
    return { kind: "refuse", why: NOTE_WORDING[needs.words.language].refused.noPlace };
  const composer = directory?.composerAt(address) ?? AS_TYPED;
  return { kind: "asker", user: admission.user, room: directory?.roomOf(address), composer };
}

/** Its answer names only the id, so it is safe wherever it was asked for. */
async function forget(
  needs: SharedServices,
  { user, room, composer }: Asker,
  id: string | null,
): Promise<Control> {
  const { words, store } = needs;
  const { command: say, forgotten } = NOTE_WORDING[words.language];
  const typed = (command: string): string => words.instruction(command, composer);
  if (!id) return async () => say.forgetWhich(typed(forgetCommand(needs, say.id)), typed("/memory"));
  const note = await findNote(store.db, id);
  const allowed = note && (await failingClosed(needs, () => mayForget(needs, user, note, room)));
  if (allowed !== true) return refusing(allowed || noSuchNote(needs, id));
  return async (tx, run) =>
    plain((await deleteNote(tx, id, { user, runId: run.id })) ? forgotten(id) : noSuchNote(needs, id).why);
}

async function list(
  needs: SharedServices,
  message: Said,
  { composer }: Asker,
  scope: Scope,
  { search, page }: { search: string; page: number },
): Promise<Control> {
  const { words, store, conceal } = needs;
  const { list: say, command } = NOTE_WORDING[words.language];
  const read = (offset: number) => pageOfNotes(store.db, inScope(scope), { search, offset, limit: PAGE });
  const asked = await read((page - 1) * PAGE);
  const { total } = asked;
  const sought = clip(conceal(search), LONGEST_SEARCH);
  if (total === 0) {
    const none = say.none(words.instruction(`/remember ${command.text}`, composer));
    return async () => (search ? plain(say.noneFound(sought)) : none);
  }
  const shownPage = Math.min(page, Math.ceil(total / PAGE));
  const { notes } = shownPage === page ? asked : await read((shownPage - 1) * PAGE);
  const next =
    shownPage * PAGE < total && ["/memory", sought, say.page, shownPage + 1].filter(Boolean).join(" ");
  const lead = words.join(
    say.count(words.number(total)),
    notes.length < total
      ? say.notShown(words.number(total - notes.length), composer.spell(`/memory ${command.words}`))
      : "",
    next ? say.older(composer.spell(next)) : "",
    // The list goes to a direct chat, where the same command means their own notes.
    notes.length < total && scope.kind === "room" ? say.sendThere : "",
  );
  const title = scope.kind === "room" ? say.ofRoom(scope.id) : say.own;
  return showMenu(needs, message, {
    name: "memory",
    title,
    lead,
    items: notes.map((note) => itemOf(needs, note, total === 1)),
  });
}

function itemOf(
  needs: SharedServices,
  { id, text, authorName, createdAt }: Note,
  whole: boolean,
): Menu["items"][0] {
  const { words, conceal } = needs;
  return {
    label: oneLine(`${id} · ${authorName} · ${words.time(createdAt)}`),
    value: oneLine(whole ? conceal(text) : clip(conceal(text), LONGEST_LISTED)),
    buttons: [{ label: NOTE_WORDING[words.language].list.button(id), command: forgetCommand(needs, id) }],
  };
}

function forgetCommand({ words }: SharedServices, id: string): string {
  return `/memory ${NOTE_WORDING[words.language].command.forget} ${id}`;
}

function refusing({ why }: Refusal): Control {
  return async () => plain(why);
}
