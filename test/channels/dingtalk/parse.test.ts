import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { partsShape } from "../../../src/parts/shape.ts";
import { parseMessage } from "../../../src/plugins/dingtalk/parse.ts";
import { WORDS } from "../../../src/plugins/dingtalk/wording.ts";

const S = JSON.stringify;
const envelope = {
  msgId: "m1",
  conversationId: "cid1",
  conversationType: "1",
  senderId: "s1",
  chatbotUserId: "bot",
};
const parse = (body: object) =>
  parseMessage({ ...envelope, ...body }, { robotCode: "r", ownsWebhook: () => false, words: WORDS.en })!;
const quoting = (msgType: unknown, content: unknown, typed = "why?") =>
  parse({ msgtype: "text", text: { content: typed, isReplyMsg: true, repliedMsg: { msgType, content } } });
const record = (content: unknown) => parse({ msgtype: "chatRecord", content }).parts as any[];

const words = (text: string) => ({ kind: "text", text });
const handle = { downloadCode: "d1" };
const problem = (about: string, more = {}) =>
  expect.objectContaining({ problem: expect.stringContaining(about), ...more });
const said = (parts: any[]) => parts.map(({ author, parts }) => `${author}|${parts[0].text}`);

test.each([
  ["picture", handle, { kind: "image", handle }],
  ["file", { ...handle, fileName: "q3.pdf" }, { kind: "file", name: "q3.pdf", handle }],
  ["file", S({ ...handle, fileName: "q3.pdf" }), { kind: "file", name: "q3.pdf", handle }],
  ["file", { fileName: "q3.pdf" }, problem("direct message", { name: "q3.pdf" })],
  ["video", handle, problem("screenshot")],
  ["audio", handle, problem("type it")],
  ["interactiveCard", { biz_custom_action_url: "dingtalk://x?fileId=1" }, problem("shared document")],
  ["interactiveCard", undefined, problem("Paste its text")],
  [
    "interactiveCard",
    { cardContent: [{ children: [{ value: "CPU high" }, { value: "97%" }] }] },
    words("CPU high\n97%"),
  ],
  ["markdown", { title: "Alert", text: "CPU high" }, words("Alert\nCPU high")],
  ["unknownMsgType", undefined, problem("direct message")],
])("%s with %j is the same part, sent or quoted", (msgtype, content, part) => {
  expect(parse({ msgtype, content })).toMatchObject({ text: "", parts: [part] });
  expect(quoting(msgtype, content).parts).toEqual([
    { kind: "quotation", author: "someone in the chat", parts: [part] },
  ]);
});

test.each([
  ["text", '{"title":"x","level":"error"}', [words('{"title":"x","level":"error"}')]],
  ["text", S({ text: "db is down" }), [words("db is down")]],
  ["text", { text: "aGVsbG8=\nd29ybGQ=||4||1||68" }, [problem("encrypted")]],
  ["text", { text: "a || 4 || 1 || 68" }, [words("a || 4 || 1 || 68")]],
  ["audio", { ...handle, recognition: "restart api" }, [words("restart api")]],
  [
    "richText",
    {
      richText: [
        { msgType: "text", content: "see" },
        { msgType: "picture", ...handle },
      ],
    },
    [words("see"), { kind: "image", handle }],
  ],
  [
    "chatRecord",
    { title: "Ops", summary: "Lin:db is down" },
    [
      problem("only the summary"),
      { kind: "quotation", author: "Lin", source: "Ops", parts: [words("db is down")] },
    ],
  ],
])("a quoted %s with %j", (type, content, parts) => {
  expect(quoting(type, content)).toMatchObject({ text: "why?", parts: [{ parts }] });
});

test.each(["approve K7QM2X", "批准K7QM2X。", "拒绝 k7qm2x 不对", "/resume"])(
  "spoken, %s is no command",
  (recognition) => {
    expect(parse({ msgtype: "audio", content: { recognition } })).toMatchObject({
      text: "",
      parts: [problem("type it")],
    });
  },
);

test("pasted cells keep their tabs, even where the first and the last are empty", () => {
  const cells = "\tQ1\tQ2\nNorth\t1\t";
  expect(parse({ msgtype: "text", text: { content: ` ${cells}\n` } }).text).toBe(cells);
  const richText = [{ text: "@Deskhand" }, { text: " " }, ...cells.split(/(\n)/).map((text) => ({ text }))];
  expect(parse({ conversationType: "2", msgtype: "richText", content: { richText } }).text).toBe(cells);
});

describe("a forwarded record", () => {
  const summary = ["Lin:db: down", "陈梅：收到"];
  const entries = [
    { senderId: "a", msgType: "text", content: "db: down" },
    { senderId: "b", msgType: "text", content: { text: "收到" } },
    { senderId: "a", msgType: "text", content: "back up" },
    { senderId: "c", senderName: "Omar", msgType: "text", content: "thanks" },
    { senderId: "d", content: "ok" },
  ];

  test.each([
    { summary: S(summary), chatRecord: S(entries) },
    { summary, records: entries },
    S({ summary: summary.join("\n"), chatRecord: "[]", messages: entries }),
  ])("names its authors, however it is serialised (%#)", (content) => {
    expect(said(record(content))).toEqual([
      ...["Lin|db: down", "陈梅|收到", "Lin|back up"],
      ...["Omar|thanks", "someone in the chat|ok"],
    ]);
  });

  test("says so when it is empty", () => {
    expect(record({ summary: "[]", chatRecord: "[]" })).toEqual([problem("Forward the record")]);
  });

  test("holds files and further records, to a limit of depth and length that it states", () => {
    const within = (content: object) => ({ chatRecord: S([{ msgType: "chatRecord", content }]) });
    const file = { chatRecord: [{ msgType: "file", content: handle }] };
    expect(record(within(within(file)))).toMatchObject([{ parts: [{ parts: [{ parts: [{ handle }] }] }] }]);
    expect(S(record(within(within(within(file)))))).toContain("too deep");
    const long = record({ chatRecord: Array(250).fill(entries[0]) });
    expect([long.length, long[0]]).toEqual([201, problem("last 50 messages")]);
  });
});

describe("whatever arrives", () => {
  const TYPES = [
    "text",
    "richText",
    "picture",
    "file",
    "audio",
    "video",
    "chatRecord",
    "interactiveCard",
    "new",
  ];
  const FIELDS =
    "text content title recognition fileName downloadCode richText cardContent children value summary chatRecord records senderName biz_custom_action_url";
  const type = fc.constantFrom(...TYPES);
  const { value: content } = fc.letrec<{ value: unknown; holder: unknown }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("approve K7QM2X", "/pause", "a\0b\ud83d", "", "[", null, 7),
      tie("holder"),
      tie("holder").map((value) => S(value)),
    ),
    holder: fc.oneof(
      fc.array(tie("value"), { maxLength: 3 }),
      fc
        .tuple(type, fc.dictionary(fc.constantFrom(...FIELDS.split(" ")), tie("value"), { maxKeys: 4 }))
        .map(([msgType, fields]) => ({ msgType, ...fields })),
    ),
  }));
  const runs = { seed: 14, numRuns: 300 };

  function expectStorable(parts: unknown) {
    expect(partsShape.parse(parts)).not.toEqual([]);
    expect(S(parts)).not.toMatch(/(?<!\\)\\u(0000|d83d)/);
  }

  test("in a quote becomes parts that can be stored, and never the sender's text", () => {
    fc.assert(
      fc.property(type, content, (type, content) => {
        const { text, parts } = quoting(type, content, "");
        expect(text).toBe("");
        expectStorable((parts as any)[0].parts);
      }),
      runs,
    );
  });

  test("in a message that was not typed or spoken does the same", () => {
    const untyped = type.filter((name) => !["text", "richText", "audio"].includes(name));
    fc.assert(
      fc.property(untyped, content, (msgtype, content) => {
        const { text, parts } = parse({ msgtype, content });
        expect(text).toBe("");
        expectStorable(parts);
      }),
      runs,
    );
  });

  test("in a record, no message's words are lost", () => {
    const lines = fc.array(
      fc.string({ unit: "grapheme", minLength: 1 }).map((line) => `<${line}>`),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(lines, (lines) => {
        const chatRecord = S(lines.map((content) => ({ msgType: "text", content })));
        expect(record({ chatRecord }).map(({ parts }) => parts[0].text)).toEqual(lines);
      }),
      { ...runs, numRuns: 100 },
    );
  });
});
