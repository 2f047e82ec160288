import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "../runtime/errors.ts";
import { type OpenCard, pressFor, promptFor } from "../terminal/answers.ts";
import { pathsIn } from "../terminal/paths.ts";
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
  const nextCard = (): OpenCard | undefined => (hasFiles() ? undefined : session.nextCard());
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
      const press = card && pressFor(card, line);
      if (attaching && (await session.offersAttach())) await attach(session, line.slice(attaching.length));
      else if (card && press) await session.decide(card, press);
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
