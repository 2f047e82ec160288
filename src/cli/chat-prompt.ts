import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Card, CardAction, Form } from "../channel-api/card.ts";
import { AppError } from "../runtime/errors.ts";
import { actionFor, promptFor } from "../terminal/answers.ts";
import { pathsIn } from "../terminal/paths.ts";
import { inert } from "../terminal/render.ts";
import { TERMINAL_WORDING } from "../text/wording/terminal.ts";
import type { ChatSession } from "./chat-session.ts";

const IDLE_POLL_MS = 1_000;

/** Resolves to the next line, or to null at the end of the input. */
type Ask = (prompt: () => string) => Promise<string | null>;

/** Takes messages, files and decisions at the prompt, for as long as they are `wanted`. */
export async function readLines(session: ChatSession, wanted: () => boolean): Promise<void> {
  if (!wanted()) return;
  const { ask, close } = openPrompt(session);
  const hasFiles = (): boolean => session.attachments.names.length > 0;
  // What is typed after /attach is the files' message.
  const nextCard = (): Card | undefined => (hasFiles() ? undefined : session.nextCard());
  try {
    while (wanted()) {
      const card = nextCard();
      const line = await ask(() => {
        const asked = nextCard();
        return asked ? promptFor(asked, session.words) : "> ";
      });
      if (line === null) return hasFiles() ? await session.say("") : undefined;
      if (/^\/(exit|quit)$/i.test(line)) return;
      const attaching = /^\/attach(\s+|$)/i.exec(line)?.[0];
      const action = card && actionFor(card, line);
      if (attaching) await attach(session, line.slice(attaching.length));
      else if (card && action) await press(session, ask, card, action);
      else if (line !== "" || hasFiles()) await session.say(line);
      else if (card) session.putOff(card);
    }
  } finally {
    close();
  }
}

function openPrompt(session: ChatSession): { ask: Ask; close(): void } {
  const input = createInterface({ input: process.stdin, output: process.stdout });
  // In a terminal, readline swallows Ctrl-C.
  input.on("SIGINT", () => process.emit("SIGINT"));
  let ended = false;
  input.once("close", () => {
    ended = true;
  });
  const lines = input[Symbol.asyncIterator]();
  const ask: Ask = async (prompt) => {
    const show = (): void => {
      input.setPrompt(prompt());
      if (!ended && process.stdin.isTTY) input.prompt(true);
    };
    show();
    const next = lines.next();
    // An approval may expire, or be decided elsewhere, while the prompt is idle.
    while (!(await Promise.race([next, sleep(IDLE_POLL_MS)]))) if (await session.catchUp()) show();
    const { done, value } = await next;
    return done ? null : String(value).trim();
  };
  return { ask, close: () => input.close() };
}

async function attach(session: ChatSession, typed: string): Promise<void> {
  const say = TERMINAL_WORDING[session.words.language];
  if (typed === "") return session.note(say.attachHint);
  try {
    await session.attachments.add(pathsIn(typed));
    session.note(say.attached(session.attachments.names));
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    session.note(error.message);
  }
}

async function press(session: ChatSession, ask: Ask, card: Card, action: CardAction): Promise<void> {
  const form = await session.decide(card, action);
  if (!form) return;
  const values = await fillIn(session, ask, form);
  if (values) await session.decide(card, form.action, values);
  else session.putOff(card);
}

/** Null if it was left unfinished. */
async function fillIn(session: ChatSession, ask: Ask, form: Form): Promise<Record<string, string> | null> {
  const say = TERMINAL_WORDING[session.words.language];
  const answers = new Map<string, string>();
  if (form.intro) session.note(form.intro);
  for (const field of form.fields) {
    if (field.options) session.showOptions(field);
    if (field.multiple) session.note(say.several);
    // A bare Enter must not approve a whole list.
    const mayBeBare = form.action === "answer" && (field.optional || field.value !== "");
    const hint = mayBeBare ? ` [${field.value || say.optional}]` : "";
    const line = await ask(() => `${inert(field.label + hint).replace(/\s+/g, " ")}: `);
    if (line === null || (line === "" && !mayBeBare)) return null;
    answers.set(field.name, line || field.value);
  }
  return Object.fromEntries(answers);
}
