import assert from "node:assert/strict";
import type { CardButton, Form } from "../../channel-api/card.ts";
import { copyJson } from "../../json/json.ts";
import type { Attachment } from "../../parts/part.ts";
import { AppError } from "../../runtime/errors.ts";
import { type Chat, type Clause, untilSent } from "./chat.ts";
import { queued } from "./recording.ts";
import { CARD, card } from "./samples.ts";

/** Every byte, so that nothing passes which was read as text. */
const BYTES = Buffer.from(Array.from({ length: 3000 }, (_, index) => index % 256));
const RECEIPT = { name: "收据 1.pdf", mediaType: "application/pdf", bytes: BYTES };
const WORKBOOK = {
  name: "工单 1.xlsx",
  mediaType: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  base64: BYTES.toString("base64"),
};
const BUTTONS: CardButton[] = [
  { action: "choice1", label: "Order A-1", command: "answer K7Q2MX 1" },
  { action: "choice2", label: "订单 B-2", command: "answer K7Q2MX 2" },
  { action: "answer", label: "Answer", command: "answer K7Q2MX your answer" },
];
const options = ["Red", "Green", "Blue"].map((label, index) => ({ value: String(index + 1), label }));
const FORM: Form = {
  ...{ approvalId: CARD.approvalId, action: "answer", title: "Colours", intro: "Pick some." },
  ...{ submit: "Send", cancel: "Cancel" },
  fields: [
    { name: "one", label: "Front", value: "", optional: false, options },
    { name: "some", label: "Sides", value: "", optional: false, options, multiple: true },
  ],
};

export const EXTRA_CLAUSES: Clause[] = [
  {
    name: "a file that someone sends can be had, byte for byte, but no further than a limit",
    extra: "attachments",
    async check(chat) {
      assert.equal((await chat.platform.attach?.("mei", RECEIPT))?.acked, true);
      const message = chat.inbox.messages.at(-1) ?? assert.fail("A file alone did not reach the inbox.");
      const [upload] = message.uploads ?? [];
      if (upload) return assert.deepEqual([upload.name, Buffer.from(upload.bytes)], [RECEIPT.name, BYTES]);

      const parts = (await chat.channel.read?.(message))?.parts ?? message.parts ?? [];
      const part = parts.find((each): each is Attachment => each.kind === "file");
      assert.equal(part?.name, RECEIPT.name);
      assert.deepEqual(Buffer.from(await download(chat, part, BYTES.length)), BYTES);
      await assert.rejects(
        download(chat, part, BYTES.length - 1),
        (error) => error instanceof AppError && error.code === "file_too_large",
      );
    },
  },
  {
    name: "a workbook arrives in place of its text, whole and once",
    extra: "workbooks",
    async check(chat) {
      const file = { name: "工单 1.csv", content: "id\r\n1\r\n", binary: WORKBOOK };
      const attempt = queued(chat.channel, await chat.ask(), { kind: "file", file });
      chat.platform.loseAnswer("file");
      await untilSent(attempt);
      await attempt();
      const files = chat.shown().map((it) => [it.file?.name, Buffer.from(it.file?.bytes ?? [])]);
      assert.deepEqual(files, [[WORKBOOK.name, BYTES]]);
    },
  },
  {
    name: "each of a question's buttons has its own action",
    extra: "choices",
    async check(chat) {
      await chat.send(await chat.ask(), card({ args: [], buttons: BUTTONS }));
      for (const { label } of BUTTONS) await chat.click("mei", 0, label);
      assert.deepEqual(
        chat.inbox.clicks.map(({ approvalId, action }) => [approvalId, action]),
        BUTTONS.map(({ action }) => [CARD.approvalId, action]),
      );
    },
  },
  {
    name: "a form shows its options' labels, and gives back their values",
    extra: "forms",
    async check(chat) {
      chat.inbox.answer = ({ values }) => (values ? {} : { counted: false, form: FORM });
      await chat.send(await chat.ask(), card({ buttons: BUTTONS }));
      await chat.click("mei", 0, "Answer");
      await chat.platform.submitForm?.("mei", { Front: ["Green"], Sides: ["Red", "Blue"] });
      const { approvalId, action, user, values } = chat.inbox.clicks.at(-1) ?? assert.fail("Nothing came.");
      assert.deepEqual(
        [approvalId, action, user.id, values],
        [CARD.approvalId, "answer", chat.platform.ids.mei, { one: "2", some: "1,3" }],
      );
    },
  },
  {
    name: "a card shows its link",
    extra: "links",
    async check(chat) {
      const asked = await chat.ask();
      const made = await chat.channel.directory?.linkTo?.(asked.address, asked.origin);
      const url = made ?? "https://chat.example/ops/1";
      assert.match(url, /^https:\/\//);
      await chat.send(asked, card({ link: { label: "Open the conversation", url } }));
      const shown = chat.shown().some(({ text, links }) => text.includes(url) || links?.includes(url));
      assert.ok(shown, `${url} is in neither the card's text nor its links.`);
    },
  },
  {
    name: "a room can be read by those in it, and a direct chat by nobody else",
    extra: "readers",
    async check(chat) {
      const { directory } = chat.channel;
      assert.ok(directory?.mayRead, "This test needs channel.directory.mayRead.");
      await chat.ask();
      await chat.platform.say("mei", "between us");
      const answers = chat.inbox.messages.map(({ address }) =>
        directory.mayRead?.(chat.platform.ids.omar, address),
      );
      assert.deepEqual(await Promise.all(answers), [true, false]);
    },
  },
];

/** By a new channel, since the worker that reads a file may be another process. */
function download(chat: Chat, part: Attachment | undefined, maxBytes: number): Promise<Uint8Array> {
  const channel = chat.platform.create();
  assert.ok(part?.handle && channel.download, "Give uploads, or a handle and channel.download.");
  return channel.download(copyJson(part.handle), { maxBytes, signal: AbortSignal.timeout(30_000) });
}
