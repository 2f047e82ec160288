import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Draft } from "../../../src/plugins/slack/draft.ts";
import { CARD, reply, startChannel, stopClock } from "./fixture.ts";

const SEARCH = { id: "c1", title: "search_tickets", state: "running" } as const;

async function startPreview({ from = "ask" as "ask" | "command", timings = {} } = {}) {
  const bot = await startChannel({ timings });
  const target = await bot[from]();
  const saved = { state: null as any, mayBegin: true, asked: 0 };
  const open = () =>
    bot.channel.preview!({
      ...target,
      state: saved.state,
      async save(state) {
        saved.state = JSON.parse(JSON.stringify(state));
      },
      async mayBegin() {
        saved.asked++;
        return saved.mayBegin;
      },
    });
  const preview = open();
  return {
    ...bot,
    target,
    saved,
    open,
    preview,
    async stream(text: string) {
      preview.text(text);
      await expect.poll(() => bot.texts().join("")).toContain(text);
    },
    async finish(markdown: string) {
      await preview.close();
      return bot.send(target, reply(markdown), saved.state);
    },
    expectOnly(text: string) {
      expect(bot.texts().join("")).toBe(text);
      expect(bot.slack.messages().filter((message) => message.streaming || message.tasks.length)).toEqual([]);
    },
  };
}

test("an answer that is ready at once shows no preview", async () => {
  stopClock();
  const bot = await startPreview({ timings: { previewDelayMs: 60_000 } });
  bot.preview.text("Done already. ");
  await bot.finish("Done already.");
  expect(bot.saved.state).toBeNull();
  expect(bot.methods()).toEqual(["chat.postMessage"]);
});

test.each(["ask", "command"] as const)(
  "a tool's progress shows after a %s, and pings nobody",
  async (from) => {
    const bot = await startPreview({ from });
    for (const progress of ["Frames 10%", "<!channel> 60%"]) {
      bot.preview.activity({ ...SEARCH, progress });
      await expect.poll(() => JSON.stringify(bot.slack.messages())).toContain(progress.slice(-3));
    }
    expect(bot.slack.pings).toEqual([]);
    await bot.preview.close();
  },
);

test("a stream holds back half a mention, and ends in place", async () => {
  const bot = await startPreview();
  bot.preview.text("Tell <!chan");
  await expect.poll(bot.texts).toEqual(["Tell "]);
  await bot.stream("Tell <!channel> and ");
  await bot.finish("Tell <!channel> and see https://x.test/?q=1");
  bot.expectOnly("Tell <!channel> and see https://x.test/?q=1");
  expect(bot.methods().at(-1)).toBe("chat.stopStream");
});

test("however text arrives and starts afresh, the stream never holds a live mention", async () => {
  const scraps = fc.constantFrom("<", "!", "@", "here", "chan", "nel", ">", "U1", " ", "中", "[", null, true);
  await fc.assert(
    fc.asyncProperty(fc.array(scraps, { maxLength: 60, size: "max" }), async (steps) => {
      const draft = new Draft();
      let [text, stream] = ["", ""];
      for (const step of steps) {
        if (step === true) draft.note(SEARCH);
        else text = step === null ? "" : text + step;
        draft.write(text);
        await draft.show(async (chunks) => {
          for (const chunk of chunks) if (chunk.type === "markdown_text") stream += chunk.text;
        });
      }
      expect(stream).not.toMatch(/<[@]|<![a-z]|!\[|(?<!\w)@(here|channel)\b/);
    }),
    { seed: 20261225, numRuns: 500 },
  );
});

describe.each(["Twelve are open.", "See https://x.test/?q=1"])("the answer %j stands alone", (answer) => {
  test("after a tool and an earlier turn", async () => {
    const bot = await startPreview();
    bot.preview.text("Let me look.");
    bot.preview.activity(SEARCH);
    const tasks = [{ title: "search_tickets", status: "in_progress" }];
    await expect.poll(() => bot.slack.messages()).toMatchObject([{ text: "Let me look.\n\n", tasks }]);
    bot.preview.activity({ ...SEARCH, state: "done" });
    await bot.stream("Twelve ");
    await bot.finish(answer);
    bot.expectOnly(answer);
  });

  test.each(["chat.startStream", "chat.appendStream"])("after the answer to %s is lost", async (method) => {
    const bot = await startPreview();
    bot.slack.loseResponse(method);
    await bot.stream(answer.slice(0, answer.indexOf(" ") + 1));
    bot.preview.text(`${answer} `);
    await expect.poll(() => bot.slack.callsTo(method)).toHaveLength(1);
    await bot.finish(answer);
    bot.expectOnly(answer);
  });

  test.each([
    ["chat.stopStream", "Other words "],
    ["chat.stopStream", answer.slice(0, answer.indexOf(" ") + 1)],
    [answer.includes("https") ? "chat.postMessage" : "chat.update", "Other words "],
  ])("after the answer to %s is lost, having streamed %j", async (method, streamed) => {
    const bot = await startPreview();
    await bot.stream(streamed);
    await bot.preview.close();
    bot.slack.loseResponse(method);
    const attempt = bot.queue(bot.target, reply(answer), bot.saved.state);
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    await attempt();
    bot.expectOnly(answer);
  });

  test("after a crash", async () => {
    const bot = await startPreview();
    await bot.stream("Before the crash ");
    await expect.poll(() => bot.saved.state.ts).toBeDefined();
    const atCrash = bot.saved.state;
    await bot.preview.close();
    bot.saved.state = atCrash;
    const resumed = bot.open();
    resumed.text(answer);
    await resumed.close();
    await bot.send(bot.target, reply(answer), bot.saved.state);
    bot.expectOnly(answer);
  });

  test("after the stream expires", async () => {
    const bot = await startPreview();
    await bot.stream(answer.slice(0, answer.indexOf(" ") + 1));
    bot.slack.expireStreams();
    bot.preview.text(`${answer} `);
    await expect.poll(() => bot.slack.callsTo("chat.appendStream")).toHaveLength(1);
    await bot.finish(answer);
    bot.expectOnly(answer);
  });

  test("when streaming is refused", async () => {
    const bot = await startPreview();
    bot.slack.refuseStreaming();
    bot.preview.text(`${answer} `);
    await expect.poll(() => bot.slack.callsTo("chat.startStream")).toHaveLength(1);
    await bot.finish(answer);
    bot.expectOnly(answer);
    expect(bot.methods()).toEqual(["chat.startStream", "conversations.replies", "chat.postMessage"]);
  });

  test("when the preview may not be deleted", async () => {
    const bot = await startPreview();
    bot.slack.fail("chat.delete", "cant_delete_message");
    await bot.stream("Other words ");
    await bot.finish(answer);
    bot.expectOnly(answer);
  });

  test.each(["block_mismatch", "a_new_refusal"])("when the edit is refused with %s", async (error) => {
    const bot = await startPreview();
    bot.slack.fail("chat.update", error, { times: Infinity });
    await bot.stream("Other words ");
    await bot.finish(answer);
    bot.expectOnly(answer);
  });

  test("in place of a command's line, as the root of its thread", async () => {
    const bot = await startPreview({ from: "command" });
    await expect.poll(bot.texts).toEqual(["Working on it…"]);
    bot.preview.activity(SEARCH);
    await expect.poll(bot.texts).toEqual(["Working on it… search_tickets"]);
    const { movedTo } = await bot.finish(answer);
    bot.expectOnly(answer);
    expect(movedTo.address.threadTs).toBe(bot.slack.messages()[0]!.ts);
  });
});

test("a stream goes on after a 429, with nothing lost", async () => {
  const bot = await startPreview();
  await bot.stream("One ");
  bot.slack.rateLimit("chat.appendStream", 1);
  await bot.stream("One two ");
  await bot.finish("One two three");
  bot.expectOnly("One two three");
});

test("an answer that outgrows its stream goes on in new messages, with its fences intact", async () => {
  const bot = await startPreview();
  const code = Array.from({ length: 2000 }, (_, n) => `select ${n};\n`).join("");
  await bot.stream("```sql\nselect 0;\n");
  bot.preview.text(`\`\`\`sql\n${code}`);
  bot.preview.activity(SEARCH);
  await expect.poll(() => bot.slack.messages()[0]!.tasks).toHaveLength(1);
  await bot.finish(`\`\`\`sql\n${code}\`\`\``);
  expect(bot.texts()).toHaveLength(3);
  expect(
    bot
      .texts()
      .map((text) => /^```sql\n([^`]*)```$/.exec(text)?.[1])
      .join(""),
  ).toBe(code);
  expect(bot.slack.messages().some(({ streaming }) => streaming)).toBe(false);
});

describe("a card is a message of its own", () => {
  const card = { kind: "card", card: CARD } as const;
  const ONLY_THE_CARD = [
    { streaming: false, buttons: { length: 2 }, text: expect.not.stringContaining("I will") },
  ];

  async function afterStreaming() {
    const bot = await startPreview();
    await bot.stream("I will assign it. ");
    await bot.preview.close();
    return bot;
  }

  test.each(["ask", "command"] as const)("after the preview for an %s, and can be redrawn", async (from) => {
    const bot = await startPreview({ from });
    bot.preview.text("I will assign it. ");
    await expect.poll(bot.texts).toHaveLength(1);
    await bot.preview.close();
    const { ref } = await bot.send(bot.target, card, bot.saved.state);
    expect(bot.slack.messages()).toMatchObject(ONLY_THE_CARD);
    expect(bot.slack.callsTo("chat.update")).toEqual([]);
    await bot.send(bot.target, { kind: "redraw", card: { ...CARD, buttons: [] }, ref });
    expect(bot.slack.messages()).toMatchObject([{ buttons: [] }]);
  });

  test.each(["chat.stopStream", "chat.delete", "chat.postMessage"])(
    "after the answer to %s is lost, whether or not the stream's ts was saved",
    async (method) => {
      for (const forget of [{}, { ts: undefined, holds: undefined }]) {
        const bot = await afterStreaming();
        bot.slack.loseResponse(method);
        const attempt = bot.queue(bot.target, card, { ...bot.saved.state, ...forget });
        await expect(attempt()).rejects.toMatchObject({ retryable: true });
        await attempt();
        expect(bot.slack.messages()).toMatchObject(ONLY_THE_CARD);
      }
    },
  );

  test("for a row that an earlier release kept trying to edit into its stopped stream", async () => {
    const bot = await afterStreaming();
    bot.slack.expireStreams();
    const preview = { kind: "stream", ts: bot.slack.messages()[0]!.ts, holds: "I will assign it. " };
    const row = { id: "o1", content: card, preview, retry: true, progress: null };
    await bot.channel.send({ ...bot.target, ...row, saveProgress: async () => {} });
    expect(bot.slack.messages()).toMatchObject(ONLY_THE_CARD);
  });

  test("below an emptied preview, where that may not be deleted", async () => {
    const bot = await afterStreaming();
    bot.slack.fail("chat.delete", "cant_delete_message", { times: Infinity });
    bot.slack.loseResponse("chat.postMessage");
    const attempt = bot.queue(bot.target, card, bot.saved.state);
    await expect(attempt()).rejects.toMatchObject({ retryable: true });
    await attempt();
    expect(bot.slack.messages()).toMatchObject([{ text: "…", streaming: false }, ...ONLY_THE_CARD]);
  });

  test.each(["plain", "private"] as const)("and leaves no stream open when sent the %s way", async (way) => {
    const bot = await afterStreaming();
    const row = { id: "o1", content: card, preview: bot.saved.state, retry: true, progress: null, way };
    await bot.channel.send({ ...bot.target, ...row, saveProgress: async () => {} });
    expect(bot.slack.messages()).toMatchObject([
      { streaming: false, text: expect.stringContaining(CARD.summary) },
    ]);
  });

  test("and a file is not taken for a stream that never began", async () => {
    const bot = await startPreview();
    await bot.send(bot.target, { kind: "file", file: { name: "a.txt", content: "A" } });
    await bot.send(bot.target, card, { kind: "stream" });
    expect(bot.slack.messages()).toMatchObject([{ file: { name: "a.txt" } }, ...ONLY_THE_CARD]);
  });
});

test("in a DM, one message at the top grows into the answer", async () => {
  const { slack, inbox, channel, send, texts } = await startChannel();
  await slack.dm("U1", "hello");
  const asked = inbox.messages[0]!;
  let state: any = null;
  const save = async (saved: any) => {
    state = saved;
  };
  const preview = channel.preview!({ ...asked, state, save, mayBegin: async () => true });
  preview.activity({ id: "1", title: "<!channel> look", state: "running" });
  await expect.poll(() => texts()[0]).toMatch(/Working on it.*look/);
  preview.activity({ id: "1", title: "look", state: "done" });
  preview.text("See https://x.test/?d=1 and <!chan");
  await expect.poll(texts).toEqual(["See https://x.test/?d=1 and"]);
  await preview.close();
  await send(asked, reply(`Done.\n\n${"More words. ".repeat(1200)}`), state);
  expect(texts().join()).not.toContain("See");
  expect(slack.messages().length).toBeGreaterThan(1);
  expect(slack.messages().filter(({ thread, ts }) => thread !== ts)).toEqual([]);
});
