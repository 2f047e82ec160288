import { expect, test } from "vitest";
import { startChannel } from "./fixture.ts";

const file = { name: "a.txt", content: "A" };

test.each(["shows late", "was dropped"])("a file that %s after a lost answer is there once", async (fate) => {
  const { slack, queue, ask } = await startChannel();
  const attempt = queue(await ask(), { kind: "file", file });
  slack.loseResponse("files.completeUploadExternal");
  await expect(attempt()).rejects.toMatchObject({ retryable: true });
  const shared = slack.workspace.stored.pop()!;

  await expect(attempt()).rejects.toMatchObject({ code: "slack_file_pending", retryable: true });
  if (fate === "shows late") slack.workspace.stored.push(shared);
  await attempt();
  expect(slack.messages()).toMatchObject([{ file }]);
});

test("a workbook is posted in place of its text", async () => {
  const { slack, send, ask } = await startChannel();
  const bytes = Buffer.from([0x50, 0x4b, 0, 0xff]);
  const binary = { name: "a.xlsx", mediaType: "application/zip", base64: bytes.toString("base64") };
  await send(await ask(), { kind: "file", file: { ...file, binary } });
  expect(slack.messages()).toMatchObject([{ file: { name: "a.xlsx", bytes } }]);
});
