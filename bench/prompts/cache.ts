import type { ChatRequest } from "../../test/support/model-stand-in.ts";

/** Deskhand's own estimate, for a provider that does not count. */
export const tokensIn = (bytes: number): number => bytes / 4;

/** As providers cache it: the tools, the system message, then the rest. A grammar is no part of the prompt. */
export function layOut({ tools = [], messages }: ChatRequest): Buffer {
  const said = messages.map(({ role, content, tool_calls: calls = [] }) => {
    const text = typeof content === "string" ? content : content ? JSON.stringify(content) : "";
    const called = (calls as any[]).map((call) => call.function.name + call.function.arguments);
    return `<${role}>${text}${called.join("")}`;
  });
  return Buffer.from([...tools.map((tool) => JSON.stringify(tool)), ...said].join("\n"));
}

/** An ideal cache: it forgets nothing, and has no smallest size. */
export class PrefixCache {
  readonly #prompts: Buffer[] = [];

  /** Returns how many bytes follow the longest start that it shares with an earlier prompt. */
  add(prompt: Buffer): number {
    let longest = 0;
    for (const earlier of this.#prompts) {
      if (!earlier.subarray(0, longest).equals(prompt.subarray(0, longest))) continue;
      while (longest < prompt.length && earlier[longest] === prompt[longest]) longest++;
    }
    this.#prompts.push(prompt);
    return prompt.length - longest;
  }
}
