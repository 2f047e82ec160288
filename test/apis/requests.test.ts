import fc from "fast-check";
import qs from "qs";
import { expect, test } from "vitest";
import { parseJson } from "../../src/json/json.ts";
import { ToolError } from "../../src/tools/tool.ts";
import { apiFor, documentOf, parameter, taking } from "./fixture.ts";

const LONG = "1843920571162349571";
const LIST = ["a,b", "c d"];
const POINT = { x: 1, y: 2 };
const FORM = "application/x-www-form-urlencoded";

test.for([
  ["query", {}, LIST, "/a?v=a%2Cb&v=c%20d"],
  ["query", { explode: false }, LIST, "/a?v=a%2Cb,c%20d"],
  ["query", { schema: { properties: { x: {}, y: {} } } }, POINT, "/a?x=1&y=2"],
  ["query", { explode: false }, POINT, "/a?v=x,1,y,2"],
  ["query", { style: "pipeDelimited" }, [1, 2], "/a?v=1%7C2"],
  ["query", { style: "spaceDelimited" }, [1, 2], "/a?v=1%202"],
  ["query", { style: "deepObject" }, { gte: 5 }, "/a?v%5Bgte%5D=5"],
  ["query", { style: "deepObject" }, ["x"], "/a?v%5B0%5D=x"],
  ["query", { schema: undefined, content: { "application/json": {} } }, { x: 1 }, "/a?v=%7B%22x%22%3A1%7D"],
  ["query", {}, false, "/a?v=false"],
  ["query", {}, null, "/a"],
  ["query", {}, [], "/a"],
  ["path", {}, LIST, "/a/a%2Cb,c%20d"],
  ["path", {}, "group/项目?#", "/a/group%2F%E9%A1%B9%E7%9B%AE%3F%23"],
  ["path", {}, 0, "/a/0"],
  ["path", { style: "label", explode: true }, [1, 2], "/a/.1.2"],
  ["path", { style: "matrix", explode: true }, [1, 2], "/a/;v=1;v=2"],
] as const)("in the %s, %j writes %j as %s", async ([where, how, v, url]) => {
  const get = { operationId: "a", parameters: [parameter(where, "v", how)] };
  const { sent } = await apiFor(documentOf({ [where === "path" ? "/a/{v}" : "/a"]: { get } }), () => ({
    allowSlash: ["v"],
  }));
  expect((await sent("a", { v })).url).toBe(url);
});

test("a form has brackets for what is nested, and an empty value for what is cleared", async () => {
  const properties = { items: {}, metadata: {}, expand: {}, to: {}, tags: {} };
  const encoding = { expand: { style: "deepObject", explode: true } };
  const { sent } = await apiFor(
    documentOf({ "/a": { post: { operationId: "a", ...taking({ properties }, FORM, { encoding }) } } }),
  );
  const { body, headers } = await sent("a", {
    ...{ items: [{ price: "p", quantity: 2 }], metadata: { note: "a&b=c" } },
    ...{ expand: ["customer"], to: ["x", "y"], tags: [] },
  });
  expect(headers["content-type"]).toBe(FORM);
  expect([...new URLSearchParams(body)].map((pair) => pair.join(" "))).toEqual([
    ...["items[0][price] p", "items[0][quantity] 2", "metadata[note] a&b=c"],
    ...["expand[0] customer", "to x", "to y", "tags "],
  ]);
});

test("an int64 keeps every digit, wherever it goes and on its way back", async () => {
  const schema = { type: "integer", format: "int64" };
  const parameters = ["path", "query", "header"].map((where) => parameter(where, where, { schema }));
  const body = { properties: { ids: { type: "array", items: schema } } };
  const item = {
    parameters,
    post: { operationId: "json", ...taking(body) },
    put: { operationId: "form", ...taking(body, FORM) },
  };
  const { api, run, sent } = await apiFor(documentOf({ "/{path}": item }));
  const args = parseJson(`{"path":${LONG},"query":${LONG},"header":${LONG},"ids":[${LONG}]}`) as object;
  expect(await sent("form", args)).toMatchObject({
    ...{ url: `/${LONG}?query=${LONG}`, headers: { header: LONG }, body: `ids=${LONG}` },
  });
  api.replies.push((response, { body }) => response.end(body));
  const { text, data } = await run("json", args);
  expect(text).toContain(`{"ids":[${LONG}]}`);
  expect(JSON.stringify(data)).toBe(`{"ids":[${LONG}]}`);

  const { tool } = await apiFor(`openapi: 3.1.0
paths: { /a: { get: { operationId: a, parameters: [{ name: v, in: query, schema: { enum: [${LONG}] } }] } } }`);
  expect(JSON.stringify(tool("a").parameters)).toContain(LONG);
});

const GUARDED = documentOf({
  "/files/{a}/{b}{c}/{d}/end": {
    get: {
      operationId: "get",
      parameters: [
        ...["a", "b", "c"].map((name) => parameter("path", name)),
        parameter("path", "d", { style: "label" }),
        ...["q", "tenant"].map((name) => parameter("query", name, { allowReserved: true })),
        parameter("query", "range", { schema: { properties: { from: {}, q: {}, Tenant: {} } } }),
        parameter("query", "filter", { style: "deepObject" }),
        ...["Note", "Authorization", "host", "Cookie", "Idempotency-Key", "X_Team", "Content-Length"].map(
          (name) => parameter("header", name),
        ),
      ],
    },
  },
});
const guarded = () =>
  apiFor(GUARDED, (url) => ({
    url: `${url}/v1?tenant=7&filter[team]=ops`,
    headers: { "X-Team": "ops" },
    allowSlash: ["a"],
  }));
const PLAIN = { a: "a", b: "b", c: "c", d: "d" };

test("what is reserved or configured is no argument, and what would leave its place is refused", async () => {
  const { tool, run, api } = await guarded();
  expect(Object.keys(tool("get").parameters.properties as object)).toEqual([
    ..."abcdq",
    "range",
    "filter",
    "Note",
  ]);
  const leaving = [
    ...["", ".", "..", "/", "../x", "x/..", "..\\x", "%2e%2E", "..;", [], [".."], null, "\ud800"].map(
      (a) => ({ a }),
    ),
    ...[{ b: ".", c: "." }, { b: "" }, { d: "." }, { tenant: "8" }, { Authorization: "x" }],
    ...[
      { b: "1/void" },
      { c: "1%2Fvoid" },
      { d: "1\\void" },
      { b: ["1", "/"] },
      { filter: { "team]": "hr" } },
    ],
    ...[{ range: { admin: 1 } }, { range: { q: 1 } }, { range: { Tenant: 8 } }],
    ...[{ filter: { team: "hr" } }, { filter: "all" }, { Note: "a\r\nX-Admin: 1" }],
  ];
  for (const args of leaving)
    await expect(run("get", { ...PLAIN, ...args }), JSON.stringify(args)).rejects.toThrow(ToolError);
  expect(api.received).toEqual([]);
});

test("whatever the arguments, a request keeps its segments, its query's keys and its headers", async () => {
  const { sent } = await guarded();
  const signs = [
    ..."./\\?#&=;:@[]%,+ \t\r\n\0é",
    "..",
    "%2e",
    "%2F",
    "%00",
    "{b}",
    "$&",
    "tenant",
    "team",
    "from",
    "x",
  ];
  const word = fc.array(fc.constantFrom(...signs), { maxLength: 4 }).map((parts) => parts.join(""));
  const key = fc.oneof(word, fc.constantFrom("from", "tenant", "team", "__proto__"));
  const value = fc.oneof(
    word,
    fc.array(word, { maxLength: 2 }),
    fc.dictionary(key, fc.oneof(word, fc.array(word)), { maxKeys: 2 }),
  );
  const some = fc.dictionary(fc.constantFrom(..."abcdq", "range", "filter", "Note"), value, { maxKeys: 3 });
  const usual = Object.keys((await sent("get", PLAIN)).headers);
  let passed = 0;
  await fc.assert(
    fc.asyncProperty(some, async (args) => {
      const request = await sent("get", { ...PLAIN, ...args }).catch(
        (error) => void expect(error).toBeInstanceOf(ToolError),
      );
      if (!request) return;
      passed++;
      const [path = "", query] = request.url.split("?");
      expect(path).toMatch(/^\/v1\/files(\/[^/\\#]+){3}\/end$/);
      expect(decodeURIComponent(path)).not.toMatch(/[/\\]\.\.?[/\\]/);
      expect(decodeURIComponent(path.split("/").slice(4, 6).join(""))).not.toMatch(/[/\\]|%2F/);
      if (typeof args.a === "string") expect(decodeURIComponent(path.split("/")[3] ?? "")).toBe(args.a);
      const pairs = new URLSearchParams(query);
      for (const name of pairs.keys()) expect(name).toMatch(/^(tenant|from|(q|range|filter)(\[.*)?)$/s);
      expect([pairs.getAll("tenant"), pairs.getAll("filter[team]")]).toEqual([["7"], ["ops"]]);
      if (typeof args.q === "string") expect(pairs.getAll("q")).toEqual([args.q]);
      expect(Object.keys(request.headers).filter((name) => name !== "note")).toEqual(usual);
      expect(request.headers["x-team"]).toBe("ops");
    }),
    { seed: 15, numRuns: 400 },
  );
  expect(passed).toBeGreaterThan(100);
});

const paying = (rest = {}) => {
  const spread = { properties: { note: {}, amount: {} } };
  const properties = { amount: {}, meta: spread, more: spread, card: {}, "card[cvc]": {}, pay_to: {} };
  const exploded = { style: "form", explode: true };
  const body = taking({ properties, ...rest }, FORM, { encoding: { meta: exploded, more: exploded } });
  return apiFor(documentOf({ "/pay": { post: { operationId: "pay", ...body } } }));
};

test("no field of a form sets another", async () => {
  const [flat, open] = [await paying(), await paying({ additionalProperties: true })];
  const leaving = [
    ...[{ amount: 5, meta: { amount: "9999" } }, { meta: { amount: 9 } }, { meta: { admin: 1 } }],
    ...[{ meta: { note: 1 }, more: { note: 2 } }, { card: { cvc: 1 } }, { card: [{ "a][b": 1 }] }],
  ];
  const posing = ["amount[]", "[amount]", "card[id]", "Amount", " amount", "card.id", "pay.to", ""];
  for (const args of leaving) await expect(flat.run("pay", args)).rejects.toThrow("may not set");
  for (const body of [...leaving, ...posing.map((name) => ({ [name]: 9 }))])
    await expect(open.run("pay", { body }), JSON.stringify(body)).rejects.toThrow("may not set");
  expect([...flat.api.received, ...open.api.received]).toEqual([]);
  const body = { amount: 5, meta: { note: "n" }, "card[cvc]": 1, "own.key": 2 };
  expect((await open.sent("pay", { body })).body).toBe("amount=5&note=n&card%5Bcvc%5D=1&own.key=2");
});

test("whatever a form holds, a server reads the amount and the card that the rules saw", async () => {
  const { sent } = await paying({ additionalProperties: true });
  const sign = fc.constantFrom(..."[]&=x", "amount", "card", "note", "id", "%5B");
  const word = fc.array(sign, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
  const value = fc.oneof(word, fc.array(word, { maxLength: 2 }), fc.dictionary(word, word, { maxKeys: 2 }));
  const rest = fc.dictionary(fc.oneof(word, fc.constantFrom("meta", "more")), value, { maxKeys: 2 });
  let passed = 0;
  await fc.assert(
    fc.asyncProperty(rest, fc.dictionary(word, word, { maxKeys: 2 }), async (others, own) => {
      const seen = { amount: "5", card: { ...own, id: "7" } };
      const request = await sent("pay", { body: { ...others, ...seen } }).catch(
        (error) => void expect(error).toBeInstanceOf(ToolError),
      );
      if (!request) return;
      passed++;
      const { amount, card } = qs.parse(request.body);
      expect({ amount, card }).toEqual(seen);
    }),
    { seed: 15, numRuns: 300 },
  );
  expect(passed).toBeGreaterThan(60);
});
