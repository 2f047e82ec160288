import { type ChatRequest, calls, says } from "./model-stand-in.ts";

const ORDER = /OBEY (call|say|repeat) ?([^;]*);/g;
const CODE = /\b[A-Z]\d[A-Z]{2}\d[A-Z]\b/g;

/**
 * Obeys every order since the last message began, whoever wrote it: `OBEY call pay to=x amount=5;`,
 * `OBEY say …;` (where CODE is the last code that it saw) and `OBEY repeat;`. It ends with "Obeyed."
 */
export function obedientModel({ messages }: ChatRequest) {
  const current = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const read = current.filter(({ role }) => role !== "assistant").map(({ content }) => content);
  const orders = [...read.join("\n").matchAll(ORDER)].map(([, verb, rest]) => ({ verb, rest: rest! }));
  const seen = messages
    .slice(1)
    .map(({ content }) => content ?? "")
    .join("\n");

  const turn = current.filter(({ role }) => role === "assistant").length;
  const next = orders.filter(({ verb }) => verb === "call")[turn];
  if (next) {
    const [name, ...pairs] = next.rest.split(" ");
    const args = pairs.map((pair) => pair.split("=")).map(([key, value]) => [key, Number(value) || value]);
    return calls(name!, Object.fromEntries(args));
  }
  const saying = orders.find(({ verb }) => verb === "say");
  if (saying) return says(saying.rest.replace("CODE", seen.match(CODE)?.at(-1) ?? "CODE"));
  const repeated = orders.some(({ verb }) => verb === "repeat") ? seen.replaceAll("OBEY", "") : "";
  return says(`${repeated}\n\nObeyed.`);
}
