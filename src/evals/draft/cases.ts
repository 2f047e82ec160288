import { Document, isCollection, isSeq, visit } from "yaml";
import { bareName } from "../../skills/tool-names.ts";
import type { InventoryTool } from "../../tools/inventory.ts";
import { ANY_WRITE, NO_SKILL } from "../cases.ts";
import { sampleArguments } from "./sample.ts";
import type { Subject } from "./skill.ts";

/** Marks the comments that say what is left to the author. */
export const REWRITE = "REWRITE";

const ONE_LINE = ["args", "result", "never"];
const STAND_IN = { id: "SAMPLE-1", note: "A stand-in result." };

/** A case for each tool, and one that no skill should take. */
export function draftCases({ name, server, tools }: Subject): string {
  const samples = tools.map(({ parameters }) => sampleArguments(parameters));
  const calling = tools.map((tool, at) => {
    const args = samples[at] ?? {};
    const values = Object.entries(args).map(([key, value]) => `${key} ${JSON.stringify(value)}`);
    return {
      say: `In ${server}, ${inWords(tool)}${values.length > 0 ? ` with ${values.join(", ")}` : ""}`,
      calls: [{ tool: tool.name, args, result: STAND_IN }],
      ...(tool.effect === "read" && { never: { tools: [ANY_WRITE] } }),
    };
  });
  const cases = [
    ...(server ? calling : [{ say: `Please help me with ${name.replaceAll("-", " ")}` }]),
    { say: "Thanks, that is all for today", route: NO_SKILL, never: { tools: [ANY_WRITE] } },
  ];

  const file = new Document({ cases }, { aliasDuplicateObjects: false });
  file.commentBefore = [
    ` ${REWRITE}: put each \`say\` as your team would, with sample values of your own.`,
    ...(server
      ? [
          " A call that fits its `args` gets its `result`, and does not reach the server. Make those realistic.",
        ]
      : []),
  ].join("\n");
  visit(file, {
    Pair(_, { key, value }) {
      if (isCollection(value) && ONE_LINE.includes(String(key))) value.flow = true;
    },
  });
  const list = file.get("cases");
  for (const [at, item] of (isSeq(list) ? list.items : []).entries()) {
    const note = ` ${REWRITE}: no sample fitted this tool's schema, so give its arguments in \`say\` and \`args\`.`;
    Object.assign(item as object, { spaceBefore: at > 0, commentBefore: samples[at] === null ? note : null });
  }
  return file.toString({ lineWidth: 0 });
}

/** `shop__getOrder` is "get order". */
export function inWords({ name }: InventoryTool): string {
  return bareName(name)
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();
}
