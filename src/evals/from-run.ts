import { Document, isScalar, type Node, visit } from "yaml";
import { asText, isJsonObject, type Json, type JsonObject } from "../json/json.ts";
import { everyPart } from "../parts/attachments.ts";
import { mapWords } from "../parts/words.ts";
import { AppError } from "../runtime/errors.ts";
import type { RecordedRun } from "../store/console/recorded-run.ts";
import { usesContent } from "../store/records/content.ts";
import { isTurnedBack } from "../store/records/grounding.ts";
import { parseCommand } from "../text/command.ts";
import type { Language } from "../text/language.ts";
import { WITHDRAW_CARD } from "../tools/own-names.ts";
import { dataOf } from "../tools/tool.ts";
import { anonymise, type Concealment } from "./anonymise.ts";
import { NO_SKILL } from "./cases.ts";
import { type Person, partsOf } from "./pseudonyms.ts";
import { isToolCall } from "./verdict.ts";

export interface CaseSettings extends Concealment {
  /** The config's `people`. */
  people: Record<string, readonly string[]>;
  /** Of the comments. */
  language: Language;
}

const LONGEST_RESULT = 2_000;

const en = {
  heading: (id: string, end: string): string[] => [
    `Saved from run ${id} (${end}). This is what happened: correct it to what should have happened.`,
    "Personal data is masked where it was recognised. Read the case before you share it.",
  ],
  route: "Is this the right skill? Write none for no skill.",
  calls: "Correct these, and keep only the calls and arguments that matter.",
  noCalls: "It called no tool. If it should have, add: calls: [{ tool: NAME, args: { ... } }]",
  cut: "Of a long file or text, only the beginning is saved. Add what the case needs of the rest.",
  failed: (code: string): string => `This call did not succeed (${code}).`,
  strays: (tools: string): string => `It also tried what its skill does not have: ${tools}`,
  noMessage:
    "This run was a control command, a program's call or a message without text, so it makes no case.",
};
const zh: typeof en = {
  heading: (id, end) => [
    `保存自运行 ${id}（${end}）。以下是实际发生的情况，请改成应有的结果。`,
    "已识别的个人信息均已脱敏，分享前请再检查一遍。",
  ],
  route: "技能选对了吗？不该用技能时写 none。",
  calls: "请改正，只保留关键的调用和参数。",
  noCalls: "没有调用工具。如果应该调用，请加上：calls: [{ tool: NAME, args: { ... } }]",
  cut: "较长的文件或文字只保存了开头。用例需要其余内容时，请自行补上。",
  failed: (code) => `这次调用未成功（${code}）。`,
  strays: (tools) => `还尝试了技能之外的工具：${tools}`,
  noMessage: "这次运行是控制命令、程序调用或没有文字的消息，无法存为用例。",
};

/**
 * A whole `evals.yaml` whose one case holds what happened in the run, masked.
 *
 * @throws `no_case` when nobody typed a request.
 */
export function caseFromRun(run: RecordedRun, settings: CaseSettings): string {
  const words = { en, zh }[settings.language];
  if (run.direct || run.end === "control" || run.end === "reset" || run.text.trim() === "")
    throw new AppError("no_case", words.noMessage);

  // An id of stored content means nothing when the case is played, and no card waits then.
  const tried = run.calls.filter(
    (call) =>
      isToolCall(call) && !usesContent(call) && !isTurnedBack(call) && call.request.name !== WITHDRAW_CARD,
  );
  const strays = tried.filter(({ outcome }) => outcome?.kind === "failure" && outcome.code === "not_allowed");
  const made = tried.filter((call) => !strays.includes(call));
  const isCommand = run.skill !== null && parseCommand(run.text, [run.skill])?.name === run.skill;
  const messages = [...(isCommand ? [] : run.before), run.text].map((text) => text.trim());
  // A command's name is nobody's, even if someone is called the same.
  const commands = messages.map((text) => /^[/／][a-z][a-z-]*(?![\w/@.])/i.exec(text)?.[0] ?? "");
  // A cell goes under its heading, which tells a name or a phone number as an argument's name does.
  const fields: JsonObject[] = [];
  mapWords(run.context, (text, heading) => {
    fields.push({ [heading || "text"]: text });
    return text;
  });
  const masked = anonymise(
    { say: messages.map((text, at) => text.slice(commands[at]?.length)), fields, calls: made.map(detailsOf) },
    peopleIn(run, settings.people),
    settings,
  );
  const say = masked.say.map((text, at) => `${commands[at]}${text}`);
  const calls = made.map((call, at) => ({ tool: toolOf(call), ...masked.calls[at] }));
  const maskedWords = masked.fields.flatMap(Object.values).values();
  const context = mapWords(run.context, () => asText(maskedWords.next().value));

  const route = run.skill ?? NO_SKILL;
  const document = new Document(
    {
      cases: [
        {
          say: say.length > 1 ? say : say[0],
          ...(context.length > 0 && { with: context }),
          route,
          ...(calls.length > 0 && { calls }),
        },
      ],
    },
    { aliasDuplicateObjects: false },
  );
  const at = (...path: (string | number)[]): Node => document.getIn(["cases", 0, ...path], true) as Node;
  at().commentBefore = comment([
    ...words.heading(run.id, run.end ?? "unfinished"),
    ...(calls.length === 0 ? [words.noCalls] : []),
    ...(everyPart(context).some((part) => "cut" in part && part.cut) ? [words.cut] : []),
    ...(strays.length > 0 ? [words.strays([...new Set(strays.map(toolOf))].join(", "))] : []),
  ]);
  at("route").comment = comment([words.route]);
  if (calls.length > 0) at("calls").commentBefore = comment([words.calls]);
  for (const [index, { outcome }] of made.entries())
    if (outcome?.kind === "failure")
      at("calls", index, "tool").comment = comment([words.failed(outcome.code)]);
  return written(document);
}

type RecordedCall = RecordedRun["calls"][number];

/** A model may make up a name, of any characters. */
function toolOf({ plan, request }: RecordedCall): string {
  return (plan?.via?.tool ?? plan?.tool ?? request.name).replace(/[^\w.-]/g, "_").slice(0, 128) || "_";
}

/** The arguments as they were asked for, before defaults were added and "me" became a name. */
function detailsOf({ request, plan, outcome }: RecordedCall): JsonObject {
  const asked = dataOf({ text: request.arguments });
  // A value with the key `matches` would be read as a pattern.
  const args = Object.entries(isJsonObject(asked) ? asked : {}).filter(
    ([, value]) => !/[{,]"matches":/.test(JSON.stringify(value)),
  );
  const result: Json =
    plan?.effect === "write" && outcome?.kind === "success" ? dataOf(outcome.output) : null;
  return {
    ...(args.length > 0 && { args: Object.fromEntries(args) }),
    ...(isJsonObject(result) && JSON.stringify(result).length <= LONGEST_RESULT && { result }),
  };
}

function peopleIn({ involved, askers }: RecordedRun, configured: CaseSettings["people"]): Person[] {
  return [
    ...involved.map(({ id, name }) => ({ names: partsOf(name), ids: id ? [id] : [] })),
    ...Object.entries(configured).map(([name, ids]) => ({ names: [name], ids: [...ids] })),
    // Of bystanders only whole names, since "Will" and "May" are words too.
    ...askers
      .filter((name) => /\S\s+\S|\p{Script=Han}/u.test(name))
      .map((name) => ({ names: [name], ids: [] })),
  ];
}

function comment(lines: string[]): string {
  return lines.map((line) => ` ${line}`).join("\n");
}

/** Every text is quoted and on one line, so that it stays text and the case can be indented anew. */
function written(document: Document): string {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key)) return;
      if (!/^[a-z_]\w*$/i.test(String(key.value))) key.type = "QUOTE_DOUBLE";
      if (
        (key.value === "route" || key.value === "tool") &&
        isScalar(value) &&
        /^[a-z][\w-]*$/.test(String(value.value))
      )
        value.type = "PLAIN";
    },
  });
  return document
    .toString({
      defaultStringType: "QUOTE_DOUBLE",
      defaultKeyType: "PLAIN",
      doubleQuotedAsJSON: true,
      lineWidth: 0,
    })
    .replace(
      // JSON leaves these invisible characters as they are, and an eval file may not hold them.
      /[\u007f-\u009f\u2028\u2029\ufeff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}
