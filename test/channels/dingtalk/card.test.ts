import { expect, test } from "vitest";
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
  const { ref } = await bot.show(message, card);
  return {
    ...bot,
    seen: () => bot.dingtalk.messages().find(({ via }) => via === "card"),
    redraw: (card) => bot.attempts(message, { kind: "redraw", card, ref })(),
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
