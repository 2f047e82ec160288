import { commandsFor } from "../terminal/answers.ts";
import { Attachments } from "../terminal/attachments.ts";
import { expanded } from "../terminal/paths.ts";
import { TERMINAL_WORDING } from "../text/wording/terminal.ts";
import { wordingFor } from "../text/wording/wording.ts";
import { readLines } from "./chat-prompt.ts";
import { ChatSession } from "./chat-session.ts";
import { loadContext, stopRequested } from "./context.ts";
import { reachApp } from "./reach-app.ts";

type Flags = { demo?: boolean; file?: string[] };

export async function chat(words: string[], { demo, file = [] }: Flags): Promise<void> {
  const { config, log } = await loadContext({ demo });
  for (const problem of config.incomplete) log.warn({}, problem);
  const attachments = new Attachments(config.limits, config.language);
  await attachments.add(file.map(expanded));
  const stopping = stopRequested({ config, log });
  const app = await reachApp({ config, log }, "terminal");
  const session = new ChatSession(
    app.operations.chat,
    wordingFor(config.language, config.timezone),
    attachments,
  );
  try {
    const talk = words.length > 0 ? answerOnce(session, words.join(" ")) : converse(session, config.demo);
    await Promise.race([talk, stopping]);
    const [waiting] = session.openCards();
    if (waiting)
      session.note(
        session.words.terminal.later(`deskhand chat${demo ? " --demo" : ""}`, commandsFor(waiting)),
      );
  } finally {
    session.close();
    await app.stop();
  }
}

async function answerOnce(session: ChatSession, message: string): Promise<void> {
  await session.begin({ showWaiting: false });
  await session.say(message);
  // A script's input may stay open for ever, so only a person is asked.
  if (process.stdin.isTTY) await readLines(session, () => session.nextCard() !== undefined);
  if (session.failed) process.exitCode = 1;
}

async function converse(session: ChatSession, demo: boolean): Promise<void> {
  const { terminal, join, language } = session.words;
  const { attachHint, attached } = TERMINAL_WORDING[language];
  const { names } = session.attachments;
  const hint = (await session.offersAttach()) ? attachHint : "";
  session.note(demo ? terminal.demoWelcome : join(terminal.welcome, hint));
  await session.begin({ showWaiting: true });
  if (names.length > 0) session.note(attached(names));
  else if (demo && !session.nextCard()) {
    session.note("> /weekly-report");
    await session.say("/weekly-report");
    session.note(terminal.demoNext);
  }
  await readLines(session, () => true);
}
