import fc from "fast-check";
import { expect, test } from "vitest";
import { allowsUri } from "../../src/plugins/mcp/uri-patterns.ts";
import { REFUND } from "../support/mcp/index.ts";
import { outcome, shopFor, sourceFor } from "./fixture.ts";

async function offering(resources: any[], entry = {}, tools: unknown[] = []) {
  const shop = await shopFor("http");
  shop.set({ resources, tools });
  const client = sourceFor({ ...shop.config, ...entry });
  await client.source.connect();
  async function pages(name: string, args = {}) {
    const texts: string[] = [];
    for (let offset = 0; !Number.isNaN(offset) && texts.length < 20; ) {
      const { text } = await client.run(name, { ...args, offset });
      texts.push(text);
      offset = Number(/with offset (\d+)/.exec(text)?.[1]);
    }
    return texts;
  }
  return { shop, pages, ...client };
}

test("a long list and a long text come in pages, with nothing lost", async () => {
  const text = `a${"😀".repeat(7_000)}`;
  const many = Array.from({ length: 300 }, (_, n) => ({ uri: `shop://orders/${n}`, text: "" }));
  const { pages, run } = await offering([...many, { uri: "shop://terms", text }]);
  const list = await pages("list_resources");
  expect(list[0]).toMatch(/^Resources 1 to \d+ of 301\. For more/);
  expect(new Set(list.join("\n").match(/^- \S+/gm)).size).toBe(301);
  expect((await run("list_resources", { query: "TERMS" })).text).toContain("1 to 1 of 1.");

  const read = await pages("read_resource", { uri: "shop://terms" });
  expect(read.map((page) => page.replace(/\n\[Characters.*/, "")).join("")).toBe(text);
  for (const page of [...list, ...read]) expect(page.length < 8_000 && !/\p{Cs}/u.test(page)).toBe(true);
});

test("patterns limit the list and the reads, which say who asked", async () => {
  const resources = [
    { uri: "shop://docs/logo", blob: "AAAA", mimeType: "image/png" },
    { uri: "shop://salaries", text: "private" },
  ];
  const { shop, run, tool } = await offering(resources, { resources: ["shop://docs/*"] });
  const read = (uri: string) => run("read_resource", { uri });
  expect(tool("read_resource").effect).toBe("read");
  expect((await run("list_resources", {})).text).not.toContain("salaries");
  expect(await read("shop://docs/logo")).toEqual({
    text: "[binary image/png shop://docs/logo]",
    attachments: [{ bytes: Buffer.alloc(3), name: "logo", mediaType: "image/png" }],
  });
  expect(await outcome(read("shop://salaries"))).toContain("not among");
  expect(shop.calls()).toMatchObject([{ user: "slack:U1" }]);
  expect(await outcome(read("shop://docs/none"))).toMatch(/^ToolError.*No such resource/);
});

test("a real tool keeps its name, and resources can be turned off", async () => {
  const { tool, names } = await offering([], {}, [{ ...REFUND, name: "read_resource" }]);
  expect(names()).toEqual(["shop__read_resource", "shop__list_resources"]);
  expect(tool("read_resource").effect).toBe("write");
  expect((await offering([], { resources: false })).names()).toEqual([]);
});

test.each([
  ["file:///docs/*.md", "file:///docs/a/退款..v2.md", true],
  ["file:///docs/*.md", "file:///docs/key.pem#.md", false],
  ["file:///docs/*.md", "file:///docs/amd", false],
  ["file:///docs/*", "file:///docs/%252e%252E%2fkey", false],
  ["shop://orders/{id}", "shop://orders/7", true],
  ["shop://orders/{id}", "shop://orders/7/card", false],
])("the pattern %s and %s: %s", (pattern, uri, allowed) => {
  expect(allowsUri([pattern], uri)).toBe(allowed);
});

test("an allowed URI stays in its folder once resolved", () => {
  const unit = fc.constantFrom("..", ".", "/", "\\", "%2e", "%2F", "\t", " ", "a");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 6 }), (rest) => {
      const uri = `file:///docs/${rest}`;
      if (!allowsUri(["file:///docs/*"], uri)) return;
      for (const form of [uri, decodeURIComponent(uri)]) expect(new URL(form).pathname).toMatch(/^\/docs\//);
    }),
    { seed: 1, numRuns: 2_000 },
  );
});
