import { z } from "zod";
import type { SharedServices } from "../engine/services.ts";
import { hasUnknownReaders } from "../gate/audience.ts";
import { deleteNote } from "../store/notes/change.ts";
import { findNote, type Note } from "../store/notes/read.ts";
import { inScope, type Scope } from "../store/notes/scope.ts";
import { plain } from "../text/markdown.ts";
import { oneLine } from "../text/visible.ts";
import { NOTE_WORDING } from "../text/wording/notes.ts";
import { defineTool } from "../tools/define-tool.ts";
import { type Tool, type ToolContext, ToolError } from "../tools/tool.ts";
import { asStored, keepNote, lifetimeOf, noSuchNote } from "./keep.ts";
import { admit, scopeIn } from "./rights.ts";

type Services = () => SharedServices;

const USE_A_LISTED_ID = "Use only an id from the notes that you were given. /memory lists them all.";

/** They only propose: `personal` makes the gate ask the person, whatever the policy allows. */
export function memoryTools(services: Services): Tool[] {
  return [keepTool(services), forgetTool(services)].map((tool) => ({ ...tool, personal: true }));
}

function keepTool(services: Services): Tool {
  return defineTool({
    name: "keep_note",
    description:
      "Remember a fact or a preference for later conversations, when the person asks you to. In a room it is the room's, and elsewhere theirs alone.",
    input: z.object({
      text: z
        .string()
        .trim()
        .min(1)
        .describe("One note that makes sense by itself, in the person's language."),
      replaces: z.string().trim().optional().describe("The id of an older note that this one corrects."),
    }),
    effect: "write",
    idempotent: true,
    async preview({ text, replaces }, context) {
      const needs = services();
      const { words, conceal } = needs;
      const say = NOTE_WORDING[words.language];
      const scope = await scopeOf(needs, context);
      const fit = asStored(needs, text);
      if (fit.kind === "refuse") throw new ToolError(fit.why);
      const old = replaces && (await noteIn(needs, scope, replaces));
      return words.join(
        say.card.keep[scope.kind],
        lifetimeOf(needs),
        old ? say.card.replacing(old.id, oneLine(conceal(old.text))) : "",
        fit.masked ? say.masked(oneLine(fit.text)) : "",
      );
    },
    async run({ text, replaces }, context) {
      const needs = services();
      const { user, callId, idempotencyKey: key } = context;
      const note = { scope: await scopeOf(needs, context), text, replaces: replaces || undefined, key };
      const kept = await needs.store.db.transaction((tx) => keepNote(needs, tx, note, { user, callId }));
      if (kept.kind === "refuse") throw new ToolError(kept.why);
      // A result goes into the audit, so it holds none of the note's words.
      return { id: kept.note.id, told: kept.about };
    },
    present({ id, told }, { language, instruction }) {
      const { toForget, forget } = NOTE_WORDING[language].command;
      return services().words.join(
        plain(told),
        instruction ? toForget(instruction(`/memory ${forget} ${id}`)) : "",
      );
    },
  });
}

function forgetTool(services: Services): Tool {
  return defineTool({
    name: "forget_note",
    description: "Forget one of the notes that are used here, when the person asks you to.",
    input: z.object({ id: z.string().trim().describe("The note's id.") }),
    effect: "write",
    idempotent: true,
    async preview({ id }, context) {
      const needs = services();
      const note = await noteIn(needs, await scopeOf(needs, context), id);
      const { forget } = NOTE_WORDING[context.language].card;
      return forget(note.id, oneLine(note.authorName), oneLine(needs.conceal(note.text)));
    },
    async run({ id }, context) {
      const needs = services();
      const { db } = needs.store;
      // One that is gone by now, as after an earlier attempt, is as forgotten as was asked.
      const note = await findNote(db, id, inScope(await scopeOf(needs, context)));
      if (note)
        await db.transaction((tx) => deleteNote(tx, note.id, { user: context.user, callId: context.callId }));
      return { forgotten: note?.id ?? id };
    },
    present: ({ forgotten }, { language }) => plain(NOTE_WORDING[language].forgotten(forgotten)),
  });
}

/** From the verified event, and never from an argument. */
async function scopeOf(needs: SharedServices, { user, room }: ToolContext): Promise<Scope> {
  const admission = await admit(needs, user);
  if (admission.kind === "refuse") throw new ToolError(admission.why);
  if (hasUnknownReaders(needs.people, { user, room }))
    throw new ToolError(NOTE_WORDING[needs.words.language].refused.noPlace);
  const scope = await scopeIn(needs, user, room);
  if (scope.kind === "refuse") throw new ToolError(scope.why);
  return scope;
}

async function noteIn(needs: SharedServices, scope: Scope, id: string): Promise<Note> {
  const note = await findNote(needs.store.db, id, inScope(scope));
  if (!note) throw new ToolError(noSuchNote(needs, id).why, USE_A_LISTED_ID);
  return note;
}
