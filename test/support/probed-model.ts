import { calls, type Script, says, type Turn } from "./model-stand-in.ts";

/** Passes every probe of `doctor`, except in the ways for which it is given one reply to everything. */
export function probed(instead: { native?: Turn; grammar?: Turn; json?: Turn } = {}): Script {
  return ({ tools, messages, response_format: format }) => {
    const way = tools ? "native" : format ? "grammar" : "json";
    const last = String(messages.at(-1)!.content);
    const call = (tool: string, args: object) =>
      tools ? calls(tool, args) : says(JSON.stringify({ tool, args }));
    const answer = (text: string) => (format ? call("reply_to_person", { text }) : says(text));
    if (instead[way]) return instead[way];
    if (JSON.stringify(format ?? "").includes("heron")) return says('{"word": "heron"}');
    if (last.includes("report_number")) return call("report_number", { number: 7 });
    if (last.includes("362")) return answer("There are 362.");
    return last.includes("B-417") ? call("get_stock", { part: "B-417" }) : answer("Good morning.");
  };
}
