import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { storageUrl } from "../../../src/plugins/dingtalk/download.ts";
import { startChannel, until } from "./fixture.ts";

const API = "https://api.dingtalk.com";
const OSS = "wukong-file-im-zjk.oss-cn-zhangjiakou.aliyuncs.com";

async function sent(file: object, setup = {}) {
  const bot = await startChannel(setup);
  await bot.dingtalk.file("u100", { name: "q3.pdf", ...file });
  const [{ handle }] = bot.received[0].parts;
  const download = (maxBytes = 1024, signal = new AbortController().signal) =>
    bot.channel.download(handle, { maxBytes, signal });
  return { ...bot, download };
}

const failure = (about: string, retryable = false) => ({
  message: expect.stringContaining(about),
  retryable,
});

test.each([
  [`http://${OSS}/a.file?Signature=x%2By`, API, `https://${OSS}/a.file?Signature=x%2By`],
  ["https://static.dingtalk.com/a", API, "https://static.dingtalk.com/a"],
  ["http://api.dingtalk.com/a", API, "https://api.dingtalk.com/a"],
  ["http://gateway.example:8080/a", "http://gateway.example:8080/dingtalk", "http://gateway.example:8080/a"],
  ["http://gateway.example:8081/a", "http://gateway.example:8080", undefined],
  ["https://notaliyuncs.com/a", API, undefined],
  ["https://aliyuncs.com.example/a", API, undefined],
  [`https://${OSS}@files.example/a`, API, undefined],
  [`https://name:word@${OSS}/a`, API, undefined],
  [`http://${OSS}:8080/a`, API, undefined],
  [`ftp://${OSS}/a`, API, undefined],
  ["undefined", API, undefined],
])("%s, with the API at %s, is fetched as %s", (address, api, expected) => {
  expect(storageUrl(address, api)?.href).toBe(expected);
});

test("a file comes whole for one counted call", async () => {
  const bytes = Buffer.from([0, 255, 13, 10]);
  const { download, channel, spent } = await sent({ bytes });
  expect(Buffer.from(await download(4))).toEqual(bytes);
  expect(spent()).toBe(1);
  await until(() => expect(channel.health().figures.callsThisMonth).toBe(1));
});

test.each([
  ["says its size", { bytes: "x".repeat(1025) }],
  ["never ends", { serve: (response) => response.write("x".repeat(2048)) }],
])("a file that is too large and %s is refused", async (_, file) => {
  await expect((await sent(file)).download()).rejects.toMatchObject({ code: "file_too_large" });
});

test("a download that stalls ends when it is no longer wanted", async () => {
  const stalled = { serve: (response) => response.write("x") };
  const { download } = await sent(stalled);
  await expect(download(9, AbortSignal.timeout(50))).rejects.toMatchObject(failure("in a moment", true));
});

test("an address elsewhere is not fetched, first or after a redirect, and redirects have an end", async () => {
  let requests = 0;
  const other = createServer((_, response) => response.end(`${++requests}`)).listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  other.on("connection", () => requests++);
  await once(other, "listening");
  const url = `http://127.0.0.1:${(other.address() as any).port}/q3.pdf`;
  const to = (location?: string) => (response) =>
    response.writeHead(302, { location: location ?? response.req.url }).end();
  for (const file of [{ url }, { serve: to(url) }, { serve: to() }])
    await expect((await sent(file)).download()).rejects.toMatchObject(failure("do not fetch"));
  expect(requests).toBe(0);

  let hops = 0;
  const { download } = await sent({ serve: (response) => (hops++ ? response.end("moved") : to()(response)) });
  expect(Buffer.from(await download()).toString()).toBe("moved");
});

test("each refusal gives its remedy, and a missing permission is shown to the operator too", async () => {
  let status = 503;
  const { dingtalk, channel, download } = await sent({
    serve: (response) => response.writeHead(status).end(),
  });
  await expect(download()).rejects.toMatchObject(failure("in a moment", true));
  status = 403;
  await expect(download()).rejects.toMatchObject(failure("Send it again."));
  dingtalk.deny("qyapi_robot_sendmsg");
  await expect(download()).rejects.toMatchObject(failure("qyapi_robot_sendmsg"));
  expect(channel.health()).toMatchObject({
    ready: true,
    detail: expect.stringContaining("qyapi_robot_sendmsg"),
  });
  dingtalk.recover();
  dingtalk.spendQuota();
  await expect(download()).rejects.toMatchObject(failure("quota"));
});

test("an expired code is explained in the bot's language", async () => {
  const { dingtalk, download } = await sent({}, { language: "zh" });
  dingtalk.expireDownloadCodes();
  await expect(download()).rejects.toMatchObject(failure("请重新发送"));
});

test("a workbook is posted as it is, and a type that a robot may not send goes zipped", async () => {
  const { dingtalk, ask, attempts } = await startChannel();
  const message = await ask();
  for (const name of ["totals.xlsx", "totals.ods"]) {
    const binary = { name, mediaType: "application/octet-stream", base64: btoa("cells") };
    await attempts(message, { kind: "file", file: { name: "totals.csv", content: "a,b", binary } })();
  }
  expect(dingtalk.messages()).toMatchObject([
    { title: "totals.xlsx", file: { bytes: Buffer.from("cells") } },
    { title: "totals.zip", file: { name: "totals.ods", content: "cells" } },
  ]);
});
