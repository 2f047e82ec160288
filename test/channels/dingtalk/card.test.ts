import { expect, test } from "vitest";
import { render } from "../../support/dingtalk/screen.ts";
import { TEMPLATES } from "../../support/dingtalk-stand-in.ts";
import { cardWith, startChannel, until } from "./fixture.ts";

const buttons = [
  ...cardWith().buttons,
  { action: "edit", label: "Edit", command: "edit K7QM2X name=value" },
  { action: "denyWithReason", label: "Deny with a reason", command: "deny K7QM2X your reason" },
];
const inquiry = cardWith({
  buttons: [
    { action: "happened", label: "It happened", command: "happened K7QM2X" },
    { action: "notHappened", label: "It did not happen", command: "not-happened K7QM2X" },
  ],
});
const labels = (seen) => seen.buttons.map(({ label }) => label);

const voted = (votes, fetched = "640.00", changes = {}) =>
  cardWith({
    buttons,
    facts: [
      { label: "Order", value: fetched },
      { label: "Asked by", value: "Mei" },
      { label: "Rule", value: "double(args.amount) > 500.0" },
      { label: "Votes", value: votes },
    ],
    ...changes,
  });

async function showing(card, setup = {}) {
  const bot = await startChannel(setup);
  const message = await bot.ask();
  let { ref } = await bot.show(message, card);
  return {
    ...bot,
    seen: () => bot.dingtalk.messages().find(({ via }) => via === "card"),
    async redraw(card) {
      ({ ref } = await bot.attempts(message, { kind: "redraw", card, ref })());
    },
  };
}

test("a request has three buttons and every command, and Edit says by DM what to type", async () => {
  const { dingtalk, inbox, seen, texts } = await showing(cardWith({ buttons }));
  expect(labels(seen())).toEqual(["Approve", "Deny", "Edit"]);
  for (const { command } of buttons) expect(seen().text).toContain(command);
  inbox.decide.mockResolvedValue({ counted: false, notice: "Send edit K7QM2X id=…", card: null, form: {} });
  await dingtalk.click("u200", seen(), "Edit");
  expect(inbox.decide.mock.calls[0][0].action).toBe("edit");
  await until(() => expect(texts("u200")).toEqual(["Send edit K7QM2X id=…"]));
  expect(labels(seen())).toHaveLength(3);
});

test("an inquiry has its own two buttons", async () => {
  const { dingtalk, inbox, seen } = await showing(inquiry);
  expect(labels(seen())).toEqual(["It happened", "It did not happen"]);
  await dingtalk.click("u200", seen(), "It did not happen");
  expect(inbox.decide.mock.calls[0][0].action).toBe("notHappened");
});

test("on an own template an inquiry hides Approve and Deny, and says what to type", async () => {
  const { seen } = await showing(inquiry, { options: { approvalTemplate: TEMPLATES.own } });
  expect(seen()).toMatchObject({
    buttons: [],
    text: expect.stringContaining("happened K7QM2X or not-happened K7QM2X"),
  });
});

test.each([
  ["fit", "640.00", 2],
  ["go ahead of the card", "很长的备注".repeat(100), 3],
])("with facts that %s, a vote costs one call and leaves the buttons live", async (_, fetched, calls) => {
  const { seen, redraw, spent, texts } = await showing(voted("0 of 2", fetched));
  await redraw(voted("1 of 2: Lin", fetched));
  expect(spent()).toBe(calls);
  expect(texts().join("\n")).toContain(`Order: ${fetched}`);
  expect(seen().text).toMatch(/id: T1.*> 500\.0.*Votes: 1 of 2: Lin.*Waiting for Mei/s);
  expect(labels(seen())).toHaveLength(3);
});

test("long arguments and long facts share one message", async () => {
  const long = "字".repeat(400);
  const { texts } = await showing(voted("0 of 2", long, { args: [{ label: "note", value: long }] }));
  expect(texts()).toEqual([
    expect.stringMatching(/note: 字{400}\nOrder: 字{400}/),
    expect.stringContaining("Waiting"),
  ]);
});

test("what a redraw has no room for follows it", async () => {
  const { seen, redraw, texts } = await showing(voted("0 of 2"));
  const status = `Denied: ${"理由".repeat(400)}`;
  await redraw(voted("0 of 2", "640.00", { title: "Denied", status, buttons: [] }));
  expect(seen()).toMatchObject({ buttons: [], text: expect.stringMatching(/id: T1.*Order: 640/s) });
  expect(texts().slice(1)).toEqual([`Denied (K7QM2X)\n${status}`]);
});

test("as text, a request names every command, and a vote is one line", async () => {
  const { redraw, texts } = await showing(voted("0 of 2"), { options: { cards: false } });
  await redraw(voted("1 of 2: Lin", "640.00", { status: "Waiting for 1 more." }));
  for (const { command } of buttons) expect(texts()[0]).toContain(`"${command}"`);
  expect(texts().slice(1)).toEqual(["Approval needed (K7QM2X): Waiting for 1 more."]);
});

const WAYS = [
  ["the public template", {}],
  ["an own template", { approvalTemplate: TEMPLATES.own }],
  ["text", { cards: false }],
] as const;

const listOf = (count: number, marks: Record<number, string> = {}, changes = {}) =>
  cardWith({
    summary: `${count} changes`,
    args: Array.from({ length: count }, (_, at) => ({
      label: `${at + 1}`,
      value: `${marks[at + 1] ?? ""}关闭工单 T-${at + 1}\nid: T-${at + 1}\nreason: 问题已经解决`,
    })),
    buttons: [
      { action: "approve", label: "全部批准", command: "批准 K7QM2X" },
      { action: "leaveOut", label: "排除几项", command: "批准 K7QM2X 除了 序号" },
      { action: "deny", label: "全部拒绝", command: "拒绝 K7QM2X" },
    ],
    ...changes,
  });

test.each(WAYS)(
  "with %s, fifty changes take two calls at most, and only changed lines follow",
  async (_, options) => {
    const { dingtalk, redraw, spent, texts } = await showing(listOf(50), { options });
    const cards = dingtalk.callsTo("createCard").length;
    expect([spent(), cards]).toEqual("cards" in options ? [1, 0] : [2, 1]);
    for (const { value } of listOf(50).args) expect(texts()[0]).toContain(value);
    for (const { command } of listOf(50).buttons) expect(texts().at(-1)).toContain(command);

    const leftOut = listOf(50, { 7: "(left out) " });
    await redraw(leftOut);
    expect(
      texts()
        .at(-1)
        .match(/.*关闭工单.*/g),
    ).toEqual(["(left out) 关闭工单 T-7"]);
    const before = spent();
    await redraw(leftOut);
    await redraw(listOf(50, { 1: "(done) ", 7: "(left out) " }, { status: "49 approved.", buttons: [] }));
    expect(spent() - before).toBe(2);
    expect(
      texts()
        .join()
        .match(/关闭工单/g),
    ).toHaveLength(51);
    expect(texts().join()).toContain("49 approved.");
  },
);

test("a list that outgrows its card follows it, and the card does not point above", async () => {
  const { seen, redraw, texts } = await showing(listOf(3));
  expect(texts()).toHaveLength(1);
  await redraw(listOf(3, { 2: `Denied: ${"理由".repeat(100)} ` }, { buttons: [] }));
  expect(seen().text).toContain("in a separate message");
  expect(texts()[1]).toMatch(/T-1.*Denied.*T-3/s);
});

test("a card that an earlier release posted is redrawn without its request", async () => {
  const card = voted("0 of 2", "640.00", { args: [{ label: "note", value: "字".repeat(400) }] });
  const { attempts, received, seen, texts } = await showing(card);
  await attempts(received[0], { kind: "redraw", card, ref: { outTrackId: seen().outTrackId, ahead: [] } })();
  expect(texts()).toHaveLength(2);
});

test("a model's labels always fit the buttons, and mention nobody", async () => {
  const choices = [1, 2, 3, 4, 5].map((n) => ({
    action: `choice${n}`,
    label: n === 1 ? "1. @所有人" : `${n}. ${'订单"'.repeat(200)}`,
    command: `answer K7QM2X ${n}`,
  }));
  const { dingtalk, inbox, seen } = await showing(cardWith({ buttons: [...choices, buttons[1]] }));
  expect(labels(seen())[0]).toBe("1. @\u200b所有人");
  expect(labels(seen())[4]).toMatch(/^5\. 订单.{20,}…$/);
  await dingtalk.click("u100", seen(), labels(seen())[4]);
  expect(inbox.decide.mock.calls[0][0].action).toBe("choice5");
});

test.each(WAYS)("with %s, a copy leads to its group", async (_, options) => {
  const { channel, dingtalk, ask, show } = await startChannel({ options });
  const message = await ask();
  const url = await channel.directory.linkTo(message.address, message.origin);
  expect(url).toBe(
    "https://applink.dingtalk.com/page/conversation?corpId=dingcorp&openConversationId=cidOps%2Fx%3D%3D",
  );
  await show(message, cardWith({ link: { label: "Open [it]", url } }));
  const [{ markdown, text, via }] = dingtalk.messages();
  expect(via === "card" ? render(markdown).links : text.match(/https:\S+/g)).toEqual([url]);
  expect(text).toContain("Open [it]");
  expect(await channel.directory.linkTo((await ask("u100", { group: null })).address, {})).toBeUndefined();
});
