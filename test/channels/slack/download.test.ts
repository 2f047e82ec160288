import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { mayCarryToken } from "../../../src/plugins/slack/download.ts";
import { startChannel } from "./fixture.ts";

const within = (maxBytes = 1000) => ({ maxBytes, signal: new AbortController().signal });

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

test.each([
  ["https://files.slack.com/files-pri/T1-F1/download/a.pdf", true],
  ["https://files.slack.com/files-pri/T1-F1/api/a.pdf", true],
  ["https://a.slack-edge.com/a", true],
  ["https://slack-files.com/a", true],
  ["http://gateway.test:8080/files/a", true],
  ["http://gateway.test/files/a", false],
  ["http://files.slack.com/a", false],
  ["https://files.slack.com:8443/a", false],
  ["https://notslack.com/a", false],
  ["https://slack.com.other.test/a", false],
  ["https://slack.com@other.test/a", false],
  ["https://slack.com/api/conversations.history?channel=G1", false],
  ["https://slack.com/files-pri/../api/auth.revoke", false],
  ["", false],
])("the token may go to %s: %s", (url, may) => {
  expect(mayCarryToken(url, "http://gateway.test:8080/api/")).toBe(may);
});

test("a file comes by its handle, or the reason why not", async () => {
  const { slack, inbox, channel, scopes } = await startChannel();
  const files = [
    slack.file("a.txt", "plain"),
    slack.connectFile("b.txt", "shared"),
    slack.file("c.html", "<p>"),
  ];
  await slack.dm("U1", "", { with: files });
  const handles = inbox.messages[0]!.parts!.map((part: any) => part.handle);
  const get = async (n: number, maxBytes?: number) =>
    `${await channel.download!(handles[n], within(maxBytes))}`;
  expect(await Promise.all([get(0, 5), get(1), get(2)])).toEqual(["plain", "shared", "<p>"]);
  await expect(get(0, 4)).rejects.toMatchObject({ code: "file_too_large", retryable: false });

  slack.loseResponse("download");
  await expect(get(0)).rejects.toMatchObject({ retryable: true });
  slack.workspace.files.delete(handles[0].id);
  await expect(get(0)).rejects.toThrow("The file was deleted");

  scopes.splice(scopes.indexOf("files:read"), 1);
  for (const n of [0, 1, 2]) await expect(get(n)).rejects.toThrow(/lacks files:read.*reinstall/);
});

test("redirects are followed only within Slack, and a download has an end", async () => {
  const reached: unknown[] = [];
  const other = await serve((request, response) => response.end(`${reached.push(request.url)}`));
  const gateway = await serve(({ url, headers }, response) => {
    const location = { "/moved": "/file", "/away": `${other}/file`, "/loop": "/loop" }[url!];
    if (location) response.writeHead(302, { location }).end();
    else if (url === "/file") response.end(headers.authorization ? "signed" : "unsigned");
    else response.write("never ends");
  });
  const { channel } = await startChannel({ start: false, config: { apiUrl: `${gateway}/api/` } });
  const get = async (url: string, maxBytes?: number) =>
    `${await channel.download!({ url }, within(maxBytes))}`;

  expect(await get(`${gateway}/moved`)).toBe("signed");
  for (const url of [`${gateway}/away`, `${other}/file`])
    await expect(get(url)).rejects.toThrow("not Slack's");
  expect(reached).toEqual([]);
  await expect(get(`${gateway}/loop`)).rejects.toMatchObject({ retryable: false });
  await expect(get(`${gateway}/slow`, 5)).rejects.toMatchObject({ code: "file_too_large" });
  const hasty = { maxBytes: 1000, signal: AbortSignal.timeout(30) };
  await expect(channel.download!({ url: `${gateway}/slow` }, hasty)).rejects.toMatchObject({
    retryable: true,
  });
});
