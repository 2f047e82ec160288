import { expect, test } from "vitest";
import { GROUP } from "../../support/dingtalk-stand-in.ts";
import { cardWith, startChannel } from "./fixture.ts";

const LATE = { webhookLifeMs: 0 };
const refused = (code: string) => JSON.stringify({ code, message: "no" });

test("each answer names its obstacle", async () => {
  const { dingtalk, ask, reply } = await startChannel();
  const message = await ask("u100", LATE);
  for (const [status, body, obstacle] of [
    [503, "<h1>Unavailable</h1>", "outage"],
    [429, "", "outage"],
    [400, refused("send.too.fast"), "outage"],
    [500, refused("system.error"), "fault"],
    [403, refused("Forbidden.AccessDenied.AccessTokenPermissionDenied"), "permission"],
    [403, refused("Forbidden.AccessDenied.ApiCountLimitForOrg"), "quota"],
    [400, refused("group.disbanded"), "closed"],
    [400, refused("invalidParameter.msgParam.tooLong"), "format"],
    [403, refused("Forbidden.AccessDenied.IpNotInWhiteList"), "forbidden"],
    [403, refused("Forbidden.Something.New"), "unknown"],
    [403, "<h1>Blocked</h1>", "unknown"],
    [404, "{}", "unknown"],
    [302, "", "unknown"],
    [200, "<h1>Sign in to the proxy</h1>", "unknown"],
  ] as const) {
    dingtalk.intercept("sendToGroup", status, body);
    await expect(reply(message, "hi"), `${status} ${body}`).rejects.toMatchObject({ obstacle });
  }
});

test.each(["203.0.113.9", "2001:db8::1f"])(
  "an unlisted address, %s, is named, and the webhook does what it can",
  async (address) => {
    const { dingtalk, channel, ask, reply, show, texts } = await startChannel();
    dingtalk.unlist(address);
    await show(await ask());
    expect(texts()).toEqual([expect.stringContaining("approve K7QM2X")]);
    expect(channel.health().detail).toContain(`the address ${address} `);
    const late = await ask("u100", LATE);
    await expect(reply(late, "hi")).rejects.toMatchObject({
      retryable: false,
      message: expect.stringContaining(address),
    });
    dingtalk.recover();
    await reply(late, "hi");
    expect(channel.health().detail).toBeUndefined();
  },
);

test("the plain way is text, for a reply and for a card", async () => {
  const { dingtalk, ask, attempts } = await startChannel();
  await attempts(await ask(), { kind: "reply", markdown: "**hi**" })("plain");
  await attempts(await ask(), { kind: "card", card: cardWith() })("plain");
  expect(dingtalk.callsTo("webhook").map(({ body }) => body.msgtype)).toEqual(["text", "text"]);
});

test("the private way takes the whole of a group's answer to the asker, and never to a guest", async () => {
  const { dingtalk, ask, attempts, texts } = await startChannel();
  const markdown = Array.from({ length: 2400 }, (_, index) => `第${index}段。`).join("\n\n");
  const attempt = attempts(await ask("u100", LATE), { kind: "reply", markdown });
  dingtalk.fail("sendToGroup", "group.disbanded", { after: 1 });
  await expect(attempt()).rejects.toMatchObject({ obstacle: "closed" });
  dingtalk.throttle("sendToUsers", { after: 1 });
  await expect(attempt("private")).rejects.toMatchObject({ obstacle: "outage" });
  await attempt("private");
  expect(texts("u100").join("").match(/\d+/g)).toEqual(markdown.match(/\d+/g));

  const toGuest = attempts(await ask("visitor"), { kind: "reply", markdown: "hi" });
  await expect(toGuest("private")).rejects.toMatchObject({ obstacle: "closed" });
  expect(texts(GROUP)).toHaveLength(1);
});
