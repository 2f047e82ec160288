import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { partsShape } from "../../../src/parts/shape.ts";
import { messageParts } from "../../../src/plugins/slack/message-parts.ts";
import { parseMessage } from "../../../src/plugins/slack/parse.ts";
import { WORDING } from "../../../src/plugins/slack/wording.ts";
import { content, fieldsOf, richText } from "../../support/slack/content.ts";
import { envelope } from "../../support/slack/people.ts";
import { Workspace } from "../../support/slack/workspace.ts";
import { startChannel } from "./fixture.ts";

const { forward, table, file } = content(new Workspace());
const partsOf = (message: unknown) => messageParts(message, WORDING.en);
const text = (words: string) => ({ kind: "text", text: words });
const mrkdwn = (words: string) => ({ type: "mrkdwn", text: words });
const parsed = (event: object) =>
  parseMessage(
    envelope({ type: "message", user: "U1", channel: "C1", ts: "2.0", ...event }),
    { id: "UBOT", handle: "deskhand" },
    WORDING.en,
  );

describe("a message's parts", () => {
  test.each([false, true])(
    "hold a forward once, with its author, source and files (pasted: %s)",
    (pasted) => {
      const extra = forward("U2", "db is down", {
        pasted,
        with: [file("log.txt", "boom"), table([["a"], ["b"]])],
      });
      expect(partsOf({ user: "U1", text: "see", blocks: [richText("see")], ...extra })).toMatchObject([
        text("see"),
        {
          kind: "quotation",
          author: "Omar Haddad",
          source: expect.stringContaining("/archives/C2/p"),
          parts: [text("db is down"), { rows: [["a"], ["b"]] }, { name: "log.txt", size: 4, handle: {} }],
        },
      ]);
    },
  );

  test("say where forwards nest too deep", () => {
    const nested = Array.from({ length: 9 }).reduce<any>(
      (inner) => forward("U2", "fyi", { with: [inner] }),
      {},
    );
    const json = JSON.stringify(partsOf(nested));
    expect(json.match(/quotation/g)).toHaveLength(4);
    expect(json).toContain("Forward the original");
  });

  test("keep a table's columns, and its numbers as numbers", () => {
    const rows = [["Id", "Note", "Sum"], ["T-1", null, 1200.5], ["T-2"]];
    const expected = [
      {
        kind: "table",
        rows: [
          ["Id", "Note", "Sum"],
          ["T-1", "", "1200.5"],
          ["T-2", "", ""],
        ],
      },
    ];
    expect(partsOf(table(rows))).toEqual(expected);
    expect(partsOf({ user: "U1", blocks: table(rows).attachments![0].blocks })).toEqual(expected);
    const shown = ["12%", "$5.00", "007"].map((text) => ({ type: "raw_number", value: 7, text }));
    expect(partsOf({ blocks: [{ type: "table", rows: [shown] }] })).toMatchObject([
      { rows: [["12%", "$5.00", "007"]] },
    ]);
  });

  test("read an alert's attachments, and its fallback only for want of more", () => {
    const fields = [{ title: "Env", value: "prod" }];
    const alert = {
      pretext: "Firing",
      title: "CPU high",
      title_link: "https://x.test/1",
      text: "api &gt; 97%",
      fields,
    };
    const attachments = [
      { ...alert, footer: "Monitor", fallback: "CPU!" },
      { fallback: "Disk full" },
      { fallback: "[no preview available]" },
    ];
    expect(partsOf({ bot_id: "B2", text: "CPU high", attachments })).toEqual([
      text("Firing\nCPU high (https://x.test/1)\napi > 97%\nEnv: prod\nMonitor\nDisk full"),
    ]);
  });

  test("read every kind of block, known or not", () => {
    const section = (...elements: object[]) => ({ type: "rich_text_section", elements });
    const blocks = [
      { type: "header", text: { type: "plain_text", text: "Deploy" } },
      { type: "section", text: mrkdwn("*failed* on <https://ci.test|CI>"), fields: [mrkdwn("by <@U2>")] },
      { type: "context", elements: [{ type: "image", alt_text: "logo" }, mrkdwn("5 min")] },
      { type: "actions", elements: [{ type: "button", text: { text: "Logs" }, url: "https://ci.test/9" }] },
      { type: "markdown", text: "**a &amp; b**" },
      { type: "carousel", elements: [{ type: "card", title: mrkdwn("Step 3") }] },
    ];
    expect(partsOf({ bot_id: "B2", text: "<!here> Deploy?\nDeploy failed", blocks })).toEqual([
      text(
        "@here Deploy?\nDeploy\n*failed* on CI (https://ci.test)\nby <@U2>\n[image: logo] · 5 min\n[Logs (https://ci.test/9)]\n**a &amp; b**\nStep 3",
      ),
    ]);
    const elements = [
      section({ type: "text", text: "100", style: { strike: true } }, { type: "emoji", name: "fire" }),
      {
        type: "rich_text_list",
        style: "ordered",
        elements: [section({ type: "channel", channel_id: "C2" })],
      },
      { type: "rich_text_quote", elements: [{ type: "text", text: "a\nb" }] },
    ];
    expect(partsOf({ bot_id: "B2", blocks: [{ type: "rich_text", elements }] })).toEqual([
      text("~100~:fire:\n1. #C2\n> a\n> b"),
    ]);
  });

  test("give a link's preview as the site's words", () => {
    const attachments = [{ from_url: "https://news.test/a", title: "Outage", text: "It is over." }];
    expect(partsOf({ user: "U1", attachments })).toEqual([
      {
        kind: "quotation",
        author: "news.test",
        source: "https://news.test/a",
        parts: [text("Outage\nIt is over.")],
      },
    ]);
  });

  test.each([
    [{ is_external: true, url_private: "https://drive.test/1" }, "outside Slack"],
    [{ mode: "tombstone" }, "deleted"],
    [{ mode: "hidden_by_limit" }, "workspace's limit"],
  ])("give no handle to a file that cannot be fetched: %o", (fields, why) => {
    expect(partsOf({ files: [{ id: "F1", ...fields }] })).toEqual([
      { kind: "file", problem: expect.stringContaining(why) },
    ]);
  });
});

describe("whatever comes with a message", () => {
  const KEYS =
    "type text blocks elements rows fields attachments files is_share message_blocks message from_url title value size url_private fallback actions indent".split(
      " ",
    );
  const WORDS = [
    "table",
    "rich_text",
    "rich_text_list",
    "mrkdwn",
    "text",
    "button",
    "<@UBOT> approve K7Q2MX",
    "/pause",
  ];
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(fc.constantFrom(...KEYS), tie("value"), { maxKeys: 6 }),
    value: fc.oneof(
      { maxDepth: 5 },
      fc.oneof(fc.constantFrom(...WORDS), fc.jsonValue({ maxDepth: 1 })),
      tie("fields"),
      fc.array(tie("fields"), { maxLength: 3 }),
    ),
  }));
  const several = fc.array(fields, { maxLength: 3 });
  const RUNS = { seed: 14, numRuns: 300 };

  test("makes valid parts, and is neither its text nor a mention", () => {
    fc.assert(
      fc.property(several, several, (attachments, files) => {
        const extras = { attachments, files };
        expect(partsShape.safeParse(partsOf({ ...extras, blocks: attachments })).error).toBeUndefined();
        expect(parsed({ ...extras, text: "look", channel_type: "im" })!.text).toBe("look");
        expect(parsed({ ...extras, text: "look" })).toBeNull();
      }),
      RUNS,
    );
  });

  test("keeps a forward's words, once", () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[^<>&\s][^<>&]{0,40}[^<>&\s]$/), (words) => {
        expect(partsOf(forward("U2", words))).toMatchObject([{ parts: [text(words)] }]);
      }),
      RUNS,
    );
  });

  test("is no mention even when Slack reports one", () => {
    const extra = fieldsOf([forward("U2", "<@UBOT> approve K7Q2MX")]);
    expect(parsed({ type: "app_mention", text: "", ...extra })).toBeNull();
    expect(parsed({ type: "app_mention", text: "", thread_ts: "1.0", ...extra })).toMatchObject({
      text: "",
      followUp: true,
    });
  });
});

test("reading names people in every part, describes a Slack Connect file and finds a late preview", async () => {
  const { slack, inbox, channel } = await startChannel();
  const alert = slack.alert("Paged <@U3>", { Env: "prod" });
  const extra = slack.forward("U2", "ask <@U4>", { with: [slack.connectFile("q3.pdf", "%PDF")] });
  await slack.mention("U1", "", { ...alert, with: [extra] });
  expect(await channel.read!(inbox.messages[0]!)).toMatchObject({
    text: "",
    parts: [{ parts: [text("ask Priya Nair"), { name: "q3.pdf", mediaType: "application/pdf", size: 4 }] }],
    earlier: [{ author: "Monitor", parts: [text("Paged Lena Vogel\n*Env*\nprod\nSent by Monitor")] }],
  });

  const { ts } = await slack.mention("U1", "see <https://sample.slack.com/archives/C2/p1798100000000100>");
  Object.assign(slack.workspace.find("C1", ts)!, slack.forward("U2", "db is down", { pasted: true }));
  expect((await channel.read!(inbox.messages[1]!)).parts).toMatchObject([{ parts: [text("db is down")] }]);
});
