import { expect, test } from "vitest";
import type { Card, Form, FormField } from "../../../src/channel-api/card.ts";
import { cardBlocks } from "../../../src/plugins/slack/card.ts";
import { CARD, startChannel } from "./fixture.ts";

const lines = (more = "") =>
  Array.from({ length: 50 }, (_, n) => ({
    label: `${n + 1}`,
    value: `Close T-${n}: Printer on floor ${n} is jammed\nticketNo: T-${n}\nreason: Fixed by the vendor${more}`,
  }));
const options = (count: number) =>
  Array.from({ length: count }, (_, n) => ({
    value: `${n + 1}`,
    label: `Line ${n + 1}. ${"long ".repeat(n)}`,
  }));

test("fifty changes are one message, whole on Home too, and are redrawn in place", async () => {
  const { slack, inbox, ask, send } = await startChannel();
  const card = { ...CARD, args: lines() };
  const asked = await ask();
  const { ref } = await send(asked, { kind: "card", card });
  expect(slack.messages()[0]!.blocks.length).toBeLessThan(10);
  inbox.waiting = [card];
  expect((await slack.openHome("U1")).buttons).toHaveLength(2);

  await send(asked, { kind: "redraw", card: { ...card, args: lines("\nDone") }, ref });
  expect(slack.messages()).toHaveLength(1);
  for (const { label, value } of lines("\nDone"))
    expect(slack.messages()[0]!.text).toContain(`${label}: ${value}`);
});

test.each(["\n\n", "\n \u200b\n"])("a listed value cannot pass for two with %j", (gap) => {
  const value = `Close T-1${gap}2: Close T-2`;
  const blocks: any[] = cardBlocks({ ...CARD, args: lines().with(0, { label: "1", value }) });
  const at = blocks.findIndex((block) => block.text?.text === value);
  expect([blocks[at - 2].type, blocks[at + 1].type]).toEqual(["divider", "divider"]);
});

test("a long label is shown whole, and a link is a button, which unfurls nothing", async () => {
  const { slack, ask, send } = await startChannel();
  const label = `Refund ${"the whole order ".repeat(20)}`;
  const link = { label: "Open the conversation", url: "https://sample.slack.com/archives/C1/p1" };
  const card: Card = { ...CARD, link, buttons: [{ action: "choice1", label, command: "answer K7Q2MX 1" }] };
  const asked = await ask();
  const { ref } = await send(asked, { kind: "card", card });
  expect(slack.messages()).toMatchObject([{ text: expect.stringContaining(label), link: link.url }]);
  await send(asked, { kind: "redraw", card: { ...card, buttons: [] }, ref });
  expect(slack.messages()).toMatchObject([{ buttons: [], link: link.url }]);
});

test.each(["answer", "leaveOut"] as const)(
  "the %s form gives back the picks that changed",
  async (action) => {
    const { slack, inbox, ask, send } = await startChannel();
    const field = (name: string, more: Partial<FormField>) => ({
      name,
      label: name,
      value: "",
      optional: false,
      ...more,
    });
    const fields = [
      field("one", { options: options(3) }),
      field("menu", { options: options(100), value: "7" }),
      field("some", { options: options(10), multiple: true, value: "2,1", optional: true }),
      field("kept", { options: options(10), multiple: true, value: "10, 9" }),
      field("many", { options: options(50), multiple: true }),
    ];
    const form: Form = {
      approvalId: "ap_7",
      action,
      title: "Pick",
      intro: "",
      submit: "Send",
      cancel: "Cancel",
      fields,
    };
    inbox.answer = ({ values }) =>
      values
        ? { partly: true, notice: "Line 4 is not yours." }
        : { counted: false, notice: "Type it.", form };
    await send(await ask(), {
      kind: "card",
      card: { ...CARD, buttons: [{ action, label: "Open", command: "" }] },
    });
    await slack.click("U1", slack.messages()[0]!, "Open");
    await slack.modal("U1");
    expect(slack.workspace.modals.get("U1").blocks.map(({ element }: any) => element.type)).toEqual(
      "radio_buttons static_select checkboxes checkboxes multi_static_select".split(" "),
    );
    if (action === "answer") await expect(slack.submit("U1")).rejects.toThrow('without "one"');
    await slack.submit("U1", { one: "2", some: [], many: ["50", "9", "10"] });
    expect(inbox.clicks.at(-1)).toMatchObject({ action });
    expect(inbox.clicks.at(-1)!.values).toEqual({ one: "2", some: "", many: "9,10,50" });
    await expect.poll(() => slack.ephemerals).toMatchObject([{ user: "U1", text: "Line 4 is not yours." }]);
  },
);
