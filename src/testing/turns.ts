import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ASK_USER } from "../tools/own-names.ts";
import type { Choice } from "../tools/question.ts";

/** One reply of a scripted model. */
export interface Turn {
  label: string;
  send(response: ServerResponse): Promise<void>;
}

export function chunk(delta: object, finishReason: string | null = null): object {
  return { object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

/** A model's first reply streams only after this, so it opens every turn that is meant to be watched. */
export const REASONING = chunk({ reasoning_content: "Reasoning that nobody may see." });

/** `chunks` is how many pieces the text comes in, or the pieces. `delayMs` passes before each. */
export function says(
  text: string,
  { chunks = 2, delayMs = 0 }: { chunks?: number | string[]; delayMs?: number } = {},
): Turn {
  const pieces = typeof chunks === "number" ? split(text, chunks) : chunks;
  const events = [...pieces.map((content) => chunk({ content })), chunk({}, "stop")];
  if (delayMs) events.unshift(REASONING);
  return { ...raw(events, { delayMs }), label: `says ${text}` };
}

/** Arguments given as a string are sent as they are, so they may be broken. */
type ScriptedCall = [name: string, args?: object | string];

export function calls(name: string, args: object | string = {}, text = ""): Turn {
  return callsAll([name, args], text);
}

/** Asks the person a question. */
export function asks(question: string, choices?: readonly Choice[]): Turn {
  return calls(ASK_USER, { question, choices });
}

/** A string among the calls is text that accompanies them. Ids restart each turn, as some providers' do. */
export function callsAll(...parts: (ScriptedCall | string)[]): Turn {
  const content = parts.filter((part) => typeof part === "string").join("");
  const scripted = parts.filter((part) => typeof part !== "string");
  const fragments = scripted.flatMap(([name, args = {}], index) => [
    { index, id: `call_${index}`, type: "function", function: { name, arguments: "" } },
    ...split(typeof args === "string" ? args : JSON.stringify(args), 2).map((piece) => ({
      index,
      function: { arguments: piece },
    })),
  ]);
  const events = [
    chunk({ role: "assistant", content: content || null }),
    ...fragments.map((fragment) => chunk({ tool_calls: [fragment] })),
    chunk({}, "tool_calls"),
  ];
  return { ...raw(events), label: `calls ${scripted.map(([name]) => name).join(", ")}` };
}

export function fails(
  status: number,
  body: object | string = "",
  headers: Record<string, string> = {},
): Turn {
  return {
    label: `fails with ${status}`,
    async send(response) {
      const isText = typeof body === "string";
      response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
      response.end(isText ? body : JSON.stringify(body));
    },
  };
}

/** Sends its headers and any `text`, then nothing more. */
export function stalls(text = ""): Turn {
  return { ...raw(text ? [REASONING, chunk({ content: text })] : [], { end: "stall" }), label: "stalls" };
}

/** Sends each object as an event, and each string as it is. */
export function raw(
  chunks: readonly (object | string)[],
  { delayMs = 0, end = "done" }: { delayMs?: number; end?: "done" | "stall" | "drop" } = {},
): Turn {
  return {
    label: "raw chunks",
    async send(response) {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      for (const each of chunks) {
        if (delayMs) await sleep(delayMs);
        if (response.destroyed) return;
        response.write(typeof each === "string" ? each : `data: ${JSON.stringify(each)}\n\n`);
      }
      if (end === "done") response.end("data: [DONE]\n\n");
      if (end === "drop") response.socket?.end();
    },
  };
}

function split(text: string, count: number): string[] {
  const characters = [...text];
  const edge = (piece: number) => Math.ceil((characters.length * piece) / count);
  return Array.from({ length: count }, (_, piece) => characters.slice(edge(piece), edge(piece + 1)).join(""));
}
