import { type ChatRequest, calls, says, type Turn } from "../../test/support/model-stand-in.ts";
import { answerTo, orderIn } from "../rig/script.ts";
import { answerCards, ask, type Story, type World } from "./customer.ts";
import type { Platform, Shown } from "./platforms.ts";

const SOONEST_S = 2;
const LATEST_S = 6;
const ASKED = /\b(set_reminder|schedule_request) A\d+ in (\d+ seconds)/;
const DUE = /^at: (\S+) (\S+)\ntimezone: UTC$/m;
const CAME = /Reminder: report on|Report \d+ on/;

let reports = 0;

/** The reminder itself, or the scheduled request's answer, each time that it was shown. */
export const comings = ({ chat }: Story): Shown[] => chat.shown().filter(({ text }) => CAME.test(text));

/** Asks for a reminder or a scheduled request, answers its card, and waits for it to come. */
export async function askForReminder(order: string, platform: Platform, world: World): Promise<Story> {
  const { random, progress } = world;
  const tool = random(order, "request") < 0.5 ? "schedule_request" : "set_reminder";
  const seconds = SOONEST_S + Math.round(random(order, "delay") * (LATEST_S - SOONEST_S));
  const story = await ask(order, `${tool} ${order} in ${seconds} seconds`, platform, world);
  await answerCards(story, world);
  const { chat } = story;
  const [, day, time] = chat.shown().flatMap(({ text }) => DUE.exec(text) ?? []);
  story.reminder = { dueAt: Date.parse(`${day}T${time}Z`) };
  if (story.approvedAt === undefined) return story;
  while (comings(story).length === 0) if (!(await progress.waitFor(chat.nextChange()))) return story;
  progress.mark();
  return story;
}

/** What the model says to such a request, and to the scheduled one. Undefined for any other. */
export function reminderTurn(request: ChatRequest): Turn | undefined {
  const { messages, tools = [] } = request;
  const order = orderIn(request);
  const said: string = messages.findLast(({ role }) => role === "user").content;
  // Each is numbered, which tells a second run from a message that DingTalk showed twice.
  if (said.includes("report on")) return says(`Report ${++reports} on ${order}.`);
  const [, tool, delay] = ASKED.exec(said) ?? [];
  if (!tool) return undefined;
  if (!tools.some((each) => each.function.name === tool)) return calls("use_skill", { name: "shop" });
  const called = messages.at(-2)?.tool_calls?.[0].function.name === tool;
  // A replica may stall for longer than the delay before it draws the card.
  const tooLate = /Choose a later time/.test(messages.at(-1).content);
  return called && !tooLate ? says(answerTo(order)) : calls(tool, { text: `report on ${order}`, delay });
}
