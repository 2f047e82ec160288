import { describe, expect, test } from "vitest";
import { statusOf } from "../../src/tools/source.ts";
import { noticeForOperator } from "../../src/tools/source-notices.ts";
import { GET_ORDER, REFUND } from "../support/mcp/index.ts";
import { connected, shopFor, sourceFor } from "./fixture.ts";

describe.each(["stdio", "http", "sse", "modern", "modern-stdio"] as const)("over %s", (kind) => {
  test("connects only when asked, reads every page, and follows changes", async () => {
    const shop = await shopFor(kind);
    shop.set({ pageSize: 1 });
    const { source, names, tool, run } = sourceFor(shop.config);
    let changes = 0;
    source.onChange(() => changes++);
    expect([source.tools(), source.health().ready, shop.connections()]).toEqual([null, false, 0]);

    await Promise.all([source.connect(), source.connect()]);
    expect(names()).toEqual(["shop__get_order", "shop__refund", "shop__slow_refund"]);
    expect(shop.connections()).toBe(kind === "modern" ? 0 : 1);
    const [read, write] = [tool("get_order").version, tool("refund").version];

    await shop.restart();
    await run("get_order");
    expect(changes).toBe(1);

    shop.setTools([GET_ORDER, { ...REFUND, inputSchema: { type: "object" } }]);
    await expect.poll(names).toEqual(["shop__get_order", "shop__refund"]);
    expect(tool("get_order").version).toBe(read);
    expect(tool("refund").version).not.toBe(write);
    expect(changes).toBe(2);
  });

  test("notices by itself that the server went, keeps the list, and comes back", async () => {
    const { shop, source, names } = await connected(kind);
    await shop.stop();
    await expect.poll(() => source.health().ready).toBe(false);
    expect(names()).toHaveLength(3);
    shop.set({ tools: [GET_ORDER] });
    await shop.start();
    await expect.poll(names).toEqual(["shop__get_order"]);
  });
});

test("polling finds unannounced changes, and a server that hangs", async () => {
  const { shop, source, names } = await connected("stateless", {}, { pollMs: 20, connectMs: 1000 });
  shop.set({ tools: [GET_ORDER] });
  await expect.poll(names).toEqual(["shop__get_order"]);
  shop.set({ hang: true });
  await expect.poll(() => source.health().detail).toContain("did not answer within 1 s");
  shop.set({ hang: false });
  await expect.poll(() => source.health().ready).toBe(true);
});

test("malformed tools and unknown names are warned of once, and the rest work", async () => {
  const shop = await shopFor("http");
  shop.set({ tools: [null, { name: "no_type", inputSchema: {} }, REFUND, REFUND] });
  const { source, names, warnings, run } = sourceFor(shop.config);
  await source.connect();
  await run("refund");
  expect(names()).toEqual(["shop__refund"]);
  expect(warnings).toEqual(
    ["no name", '"no_type": inputSchema.type', "earlier tool", 'readOnly names "get_order"'].map((part) =>
      expect.stringContaining(part),
    ),
  );
});

test("type: sse connects, and closing ends an HTTP session", async () => {
  expect((await connected("sse", { type: "sse" })).source.health()).toEqual({ ready: true });
  const { shop, source } = await connected("http");
  await source.close();
  await source.connect();
  expect(shop.connections()).toBe(0);
});

describe("health gives the cause and the remedy", () => {
  async function detailOf(entry: object, timings = {}) {
    const { source, warnings } = sourceFor(entry, { timings });
    await source.connect();
    expect(warnings[0]).toBe(source.health().detail);
    return source.health().detail;
  }

  test.each(["http", "sse"] as const)("a wrong token over %s, which stays secret", async (type) => {
    const shop = await shopFor(type);
    shop.set({ token: "right-token" });
    const detail = await detailOf({ ...shop.config, type, headers: { Authorization: "Bearer wrong-token" } });
    expect(detail).toBe(
      'The MCP server "shop" answered HTTP 401: Bad credentials: [hidden]. Check the token in its headers, or its oauth settings.',
    );
    const bare = sourceFor({ ...shop.config, type }).source;
    await bare.connect();
    expect(noticeForOperator(statusOf(bare), "en")).toMatch(
      /^The server shop is up, but refuses.*401.*→ .*signIn/s,
    );
    const { source } = sourceFor({ ...shop.config, type, headers: { Authorization: "Bearer right-token" } });
    await source.connect();
    expect(source.health().ready).toBe(true);
  });

  test.each([
    [{ status: 404, body: "<html>" }, /HTTP 404\. Check the path/],
    [{ status: 400, body: '{"error":{"code":-32022}}' }, /none of the revisions/],
    [{ status: 200, body: "<html>" }, /no usable answer/],
  ])("a server that answers %j", async (refuse, expected) => {
    const shop = await shopFor("http");
    shop.set({ refuse });
    expect(await detailOf(shop.config)).toMatch(expected);
  });

  test.each([
    [{ command: "./no-such-server" }, /no program ".\/no-such-server"\. Install it/],
    [{ command: "node server.js" }, /the rest in args/],
    [{ command: "node", cwd: "no-such-folder" }, /Correct its cwd/],
    [
      { command: "sh", args: ["-c", 'echo "bad key $KEY" >&2; exit 3'], env: { KEY: "very-secret" } },
      /exited with code 3\..*Its last output: bad key \[hidden\]$/,
    ],
  ])("%j", async (entry, expected) => {
    expect(await detailOf(entry)).toMatch(expected);
  });

  test("a program that never answers", async () => {
    expect(await detailOf({ command: "sleep", args: [60] }, { connectMs: 200 })).toContain("within 0.2 s");
  });

  test("a list that never ends", async () => {
    const shop = await shopFor("stdio");
    shop.set({ pageSize: 0 });
    expect(await detailOf(shop.config)).toContain("more than 200 pages");
  });
});
