import { describe, expect, test } from "vitest";
import type { Card, Form } from "../../../src/channel-api/card.ts";
import { NOT_YOURS } from "../../../src/testing/contract/samples.ts";
import { envelope } from "../../support/slack/people.ts";
import type { Transport } from "../../support/slack-stand-in.ts";
import { CARD, startChannel } from "./fixture.ts";

const EDITABLE: Card = {
  ...CARD,
  buttons: [...CARD.buttons, { action: "edit", label: "Edit", command: "edit K7Q2MX" }],
};
const TYPE_IT = "Type: edit K7Q2MX name=value";

async function start(values: Record<string, string>, transport?: Transport, more: Partial<Form> = {}) {
  const bot = await startChannel({ transport });
  const fields = Object.entries(values).map(([name, value]) => ({
    name,
    label: name,
    value,
    optional: name === "note",
  }));
  const words = { title: "Edit", intro: "Change it.", submit: "Save", cancel: "Cancel" };
  const form: Form = { approvalId: "ap_7", action: "edit", ...words, fields, ...more };
  bot.inbox.answer = ({ action, values }) =>
    action === "edit" && !values ? { counted: false, notice: TYPE_IT, form } : {};
  bot.inbox.waiting = [EDITABLE];
  await bot.send(await bot.ask(), { kind: "card", card: EDITABLE });
  return { ...bot, edit: (user = "U1") => bot.slack.click(user, bot.slack.messages()[0]!, "Edit") };
}

describe.each(["socket", "http"] as const)("over %s", (transport) => {
  test("a form sends only what was changed, whatever its names, and closes after the commit", async () => {
    const odd = `a.b "c" <@U2> ${"名".repeat(300)}`;
    const values = {
      body: " one\r\ntwo\n",
      amount: "800",
      note: "x",
      blank: "",
      [odd]: "1",
      ["__proto__"]: "2",
    };
    const { slack, inbox, edit } = await start(values, transport);
    await edit();
    expect(await slack.modal("U1")).toMatchObject({ title: "Edit", fields: values });

    const held: (() => void)[] = [];
    inbox.beforeCommit = () => new Promise((resolve) => held.push(resolve));
    const typed = { amount: "80", note: "", [odd]: "3", ["__proto__"]: "4" };
    const submitted = slack.submit("U1", typed);
    await expect.poll(() => held.length).toBe(1);
    expect(slack.hasModal("U1")).toBe(true);
    held[0]!();
    expect(await submitted).toEqual({ acked: true, errors: [] });
    expect(inbox.clicks[1]).toMatchObject({ approvalId: "ap_7", action: "edit", user: { id: "slack:U1" } });
    expect(Object.entries(inbox.clicks[1]!.values!)).toEqual(Object.entries(typed));
    expect([slack.hasModal("U1"), slack.ephemerals]).toEqual([false, []]);
  });

  test("a form that does not count stays open, with the notice", async () => {
    const { slack, inbox, edit } = await start({ reason: "" }, transport, { action: "deny" });
    await edit("U2");
    expect(await slack.submit("U2", { reason: "Too much" })).toEqual({ acked: true, errors: [NOT_YOURS] });
    expect(inbox.clicks[1]).toMatchObject({ action: "deny", values: { reason: "Too much" } });
    expect(await slack.submit("U2")).toEqual({ acked: true, errors: [NOT_YOURS] });
  });

  test("Home lists what waits, and is published again after each click and form", async () => {
    const { slack, inbox } = await start({ amount: "800" }, transport);
    await slack.deliver(envelope({ type: "app_home_opened", user: "U3", tab: "messages" }));
    expect(await slack.openHome("U2")).toEqual({ text: "Waiting for you: 0", buttons: [] });
    expect((await slack.openHome("U1")).text).toContain("ticketNo: T-7");
    expect(slack.homeOf("U3")).toBeUndefined();

    expect((await slack.clickHome("U1", "Edit")).text).not.toContain(TYPE_IT);
    inbox.waiting = [{ ...CARD, approvalId: "ap_8" }];
    await slack.submit("U1", { amount: "80" });
    await expect.poll(() => slack.homeOf("U1")!.buttons[0]!.value).toBe("ap_8");

    inbox.answer = () => ({ counted: false });
    expect((await slack.clickHome("U1", "Deny")).text).toContain(NOT_YOURS);
    inbox.answer = () => ({});
    inbox.waiting = [];
    expect(await slack.clickHome("U1", "Approve")).toEqual({ text: "Waiting for you: 0", buttons: [] });
    expect(inbox.clicks.at(-1)).toMatchObject({ approvalId: "ap_8", action: "approve" });
  });
});

test("a form that cannot open says what to type", async () => {
  const { slack, edit } = await start({ amount: "800" });
  slack.fail("views.open", "expired_trigger_id", { times: 2 });
  await edit();
  await expect.poll(() => slack.ephemerals).toMatchObject([{ user: "U1", text: TYPE_IT }]);
  await slack.openHome("U1");
  expect((await slack.clickHome("U1", "Edit")).text).toContain(TYPE_IT);
});

const many = (count: number, name: string, value: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [name + n, value]));

test.each([
  ["a long value", { last: "x".repeat(3001), longest: "x".repeat(3000) }],
  ["many fields", { ...many(120, "f", "v"), last: "v" }],
  ["long names", { ...many(40, "n".repeat(2500), "v"), ...many(120, "f", "v"), last: "v" }],
  ["much text", { ...many(40, "f", "字".repeat(3000)), last: "字".repeat(3000) }],
])("a form with %s cuts no value, and keeps those without an input", async (_, values) => {
  const long = "A title that runs well past the limit";
  const { slack, inbox, edit } = await start({ amount: "800", ...values }, "http", {
    title: long,
    submit: long,
  });
  await edit();
  const { fields, text } = await slack.modal("U1");
  expect(fields).not.toHaveProperty("last");
  expect(text).toContain("Too much to edit here");
  expect(["800", ...Object.values(values)]).toEqual(expect.arrayContaining(Object.values(fields)));
  await slack.submit("U1", { amount: "80" });
  expect(inbox.clicks[1]!.values).toEqual({ amount: "80" });
});

test("Home gives buttons only to the cards that it shows whole", async () => {
  const { slack, inbox } = await startChannel();
  inbox.waiting = Array.from({ length: 10 }, (_, n) => ({
    ...CARD,
    approvalId: `ap_${n}`,
    code: `CODE${n}`,
    summary: `Change ${n}`,
    args: Object.entries(many(8, `arg${n}.`, n ? "v" : "字".repeat(6000))).map(([label, value]) => ({
      label,
      value,
    })),
  }));
  const { text, buttons } = await slack.openHome("U1");
  const live = [...new Set(buttons.map(({ value }) => value))];
  expect(live).toEqual(["ap_1", "ap_2", "ap_3", "ap_4", "ap_5", "ap_6"]);
  for (const { approvalId, summary, code, args } of inbox.waiting) {
    expect(text).toContain(summary);
    expect(text.includes(code)).toBe(!live.includes(approvalId));
    expect(text.includes(args.at(-1)!.label)).toBe(live.includes(approvalId));
  }
});
