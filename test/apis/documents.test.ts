import { expect, test } from "vitest";
import { parse } from "yaml";
import { checkApi } from "../../src/plugins/apis/diagnose.ts";
import { answers, BILLING_YAML, startApi } from "../support/billing-api.ts";
import { apiFor, CONTEXT, documentOf, parameter, taking } from "./fixture.ts";

const TOKEN = { Authorization: "Bearer t0ken-of-billing" };

test.for([
  ["JSON with a byte order mark", `\ufeff${JSON.stringify(parse(BILLING_YAML), null, "\t")}`],
  ["CRLF", BILLING_YAML.replaceAll("\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${BILLING_YAML}`, "utf16le")],
  ["an unquoted 3.0", BILLING_YAML.replace("3.0.3", "3.0")],
  ["an unquoted 3.1", BILLING_YAML.replace("3.0.3", "3.1")],
  [
    "a repeated key, and a merge",
    `${BILLING_YAML}info: &info { version: 2026-01-05 }\nx-copy: { <<: *info }\n`,
  ],
] as const)("a document saved with %s gives the same tools", async ([, document]) => {
  const [usual, saved] = [await apiFor(BILLING_YAML), await apiFor(document)];
  expect(saved.names()).toEqual(["getInvoice", "voidInvoice"]);
  expect(saved.tool("voidInvoice").parameters).toEqual(usual.tool("voidInvoice").parameters);
  expect(saved.tool("voidInvoice").description).toBe(
    "Void an invoice (POST /invoices/{id}/void). 作废发票。",
  );
});

test.for([
  ["swagger: '2.0'", "is Swagger 2, which is not read. Convert it"],
  ["openapi: 3.2.0", "is OpenAPI 3.2.0, which is not read. Export it as 3.1"],
  ["<!doctype html>", "is a web page"],
  ["", 'has no "openapi" key'],
  ["# Nothing yet\n", 'has no "openapi" key'],
  ["openapi: 3.1.0\npaths: [\nx: {", "is neither JSON nor YAML at line 3"],
] as const)("%j leaves the source down, with the remedy", async ([document, why]) => {
  const { source, warnings } = await apiFor(document);
  expect(source.tools()).toBeNull();
  expect(source.health()).toMatchObject({ ready: false, detail: expect.stringContaining(why) });
  expect(warnings).toEqual([source.health().detail]);
});

test("operations are chosen by id, route or pattern, and a misspelt one names the nearest", async () => {
  const document = documentOf({
    "/receipts": { get: { operationId: "查询收据" } },
    "/invoices": { get: {}, post: { operationId: "invoices/create" }, delete: { operationId: "purge" } },
    "/search": { post: { operationId: "search" } },
    "/send": { get: { operationId: "twice" } },
    "/stop": { get: { operationId: "twice" } },
  });
  const { source, reasons } = await apiFor(document, () => ({
    operations: ["get /invoices", "invoices/*", "search", "twice", "prge", "查询收据"],
    ...{ readOnly: ["search", "serch"], writes: ["GET /send"], idempotent: ["invoices/create"] },
  }));
  expect(source.tools()?.map(({ name, effect, idempotent }) => [name, effect, idempotent])).toEqual([
    ["billing__get_invoices", "read", false],
    ["billing__get_receipts", "read", false],
    ["billing__get_send", "write", false],
    ["billing__get_stop", "read", false],
    ["billing__invoices_create", "write", true],
    ["billing__search", "read", false],
  ]);
  expect(reasons()).toEqual({
    prge: 'The document has no such operation. Did you mean "purge"?',
    serch: 'It is named under readOnly. The document has no such operation. Did you mean "search"?',
  });

  const unguarded = await apiFor(document, () => ({ writes: ["GET /sned"] }));
  expect(unguarded.source.tools()).toBeNull();
  expect(unguarded.source.health().detail).toContain('which writes names. Did you mean "GET /send"?');
});

test("an operation that cannot be used says why, in the log and to doctor, and costs no other", async () => {
  const elsewhere = await startApi();
  const post = (operationId: string, rest: object) => ({ post: { operationId, ...rest } });
  const document = documentOf(
    {
      "/fine": post("fine", {
        ...taking({ type: "object", example: { $ref: "#/nowhere" }, "x-tool": { $ref: "other.yaml" } }),
        responses: { 200: { $ref: "#/nowhere" } },
      }),
      "/upload": post("upload", taking({}, "multipart/form-data")),
      "/remote": post("remote", taking({ $ref: `${elsewhere.url}/schema.json` })),
      "/file": post("file", taking({ $ref: "./api.yaml#/paths" })),
      "/dangling": post("dangling", taking({ $ref: "#/components/schemas/Gone" })),
      "/things/{id}": post("undeclared", {}),
      "/cookie": post("cookie", { parameters: [parameter("cookie", "sid", { required: true })] }),
      "/old": post("old", { parameters: [parameter("body", "thing")] }),
      "/../admin": post("climbing", {}),
      "/nothing": null,
    },
    { components: { schemas: { Unused: { $ref: "#/nowhere" } } } },
  );
  const { source, names, reasons, warnings, api } = await apiFor(document, () => ({ headers: TOKEN }));
  expect(names()).toEqual(["fine"]);
  expect(reasons()).toEqual({
    upload: expect.stringContaining("It takes multipart/form-data"),
    remote: expect.stringContaining("which is outside the document. Join the files"),
    file: expect.stringContaining("which is outside the document"),
    dangling: expect.stringContaining("#/components/schemas/Gone, which the document lacks"),
    undeclared: expect.stringContaining("{id}, which is no declared parameter"),
    cookie: expect.stringContaining("It needs the cookie sid"),
    old: expect.stringContaining("parameters.0.in: use path, query, header or cookie"),
    climbing: expect.stringContaining("is not a plain path"),
  });
  expect(warnings).toHaveLength(8);
  expect(elsewhere.received).toEqual([]);

  const findings = await checkApi(source, CONTEXT.signal);
  expect(findings.map(({ status }) => status)).toEqual(["ok", ...Array(8).fill("warning")]);
  expect(findings[0]?.message).toBe("billing offers 0 reads and 1 write.");
  expect(api.received.map(({ method, headers }) => [method, headers.authorization])).toEqual([
    ["OPTIONS", undefined],
  ]);
  await api.close();
  expect(await checkApi(source, CONTEXT.signal)).toContainEqual(
    expect.objectContaining({ status: "error", message: expect.stringContaining("ECONNREFUSED") }),
  );
});

test("aliases that stand for a vast schema, and references that go round, cost only their operations", async () => {
  const levels = Array.from(
    { length: 30 },
    (_, at) => `x-${at + 1}: &a${at + 1} { anyOf: [*a${at}, *a${at}] }`,
  );
  const { names, reasons } = await apiFor(`openapi: 3.1.0
x-0: &a0 { type: string }
${levels.join("\n")}
x-round: { $ref: "#/x-round" }
paths:
  /vast: { get: { operationId: vast, parameters: [{ name: q, in: query, schema: *a30 }] } }
  /round: { get: { operationId: round, parameters: [{ $ref: "#/x-round" }] } }
  /fine: { get: { operationId: fine } }`);
  expect(names()).toEqual(["fine"]);
  expect(reasons()).toEqual({ vast: expect.stringContaining("too large"), round: expect.any(String) });
});

test("a document at a URL is tried until it comes, and gets the headers only at the API's origin", async () => {
  const [home, elsewhere] = [await startApi(), await startApi()];
  home.replies.push(answers(503), answers(302, "", { location: `${elsewhere.url}/moved.yaml` }));
  elsewhere.replies.push(answers(200, BILLING_YAML));
  const { source, names, warnings } = await apiFor("", () => ({
    ...{ openapi: `${home.url}/api.yaml`, url: home.url, headers: TOKEN },
  }));
  expect(warnings).toEqual([expect.stringContaining("HTTP 503")]);
  await expect.poll(names).toEqual(["getInvoice", "voidInvoice"]);
  expect(source.health()).toEqual({ ready: true });
  expect(home.received.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill(TOKEN.Authorization),
  );
  expect(elsewhere.received.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("the address comes from url, or else from the document's servers", async () => {
  const serving = (url: string) =>
    documentOf(
      { "/a": { get: { operationId: "a" } } },
      { servers: [{ url, variables: { v: { default: "v3" } } }] },
    );
  const pathWith = async (server: string, suffix: string) =>
    (await (await apiFor(serving(server), (url) => ({ url: url + suffix }))).sent("a")).url;
  expect(await pathWith("/{v}", "")).toBe("/v3/a");
  expect(await pathWith("/{v}", "/own/?tenant=7")).toBe("/own/a?tenant=7");
  expect(await pathWith("https://billing.example/v1", "")).toBe("/a");
  expect((await apiFor(serving("/v1"), () => ({ url: undefined }))).reasons().a).toContain(
    "Give the API's address as url",
  );

  const [home, elsewhere] = [await startApi(), await startApi()];
  home.replies.push(answers(200, serving("../{v}")), answers(200, serving(elsewhere.url)));
  const fetched = () =>
    apiFor("", () => ({ openapi: `${home.url}/docs/api.json`, url: undefined, headers: TOKEN }));
  const [relative, leading] = [await fetched(), await fetched()];
  await relative.run("a");
  expect(home.received.at(-1)).toMatchObject({
    url: "/v3/a",
    headers: { authorization: TOKEN.Authorization },
  });
  expect(leading.reasons().a).toContain(`would have the headers sent to ${elsewhere.url}`);
});

test("a tool's version changes with its operation and its target, and not with the token", async () => {
  const { url } = await startApi();
  const version = async (entry = {}, document = BILLING_YAML) =>
    (await apiFor(document, () => ({ url, headers: TOKEN, ...entry }))).tool("voidInvoice").version;
  const usual = await version();
  expect(await version({ headers: { Authorization: "Bearer another-token" } })).toBe(usual);
  expect(await version({}, BILLING_YAML.replace("Get an invoice", "Read one"))).toBe(usual);
  const others = [
    await version({ url: `${url}/v2` }),
    await version({ url: `${url}?tenant=7` }),
    await version({ headers: { ...TOKEN, Account: "other" } }),
    await version({}, BILLING_YAML.replace("/void:", "/cancel:")),
    await version({}, BILLING_YAML.replace("post:", "delete:")),
    await version({}, BILLING_YAML.replace("{ type: string }", "{ type: string, maxLength: 9 }")),
  ];
  expect(new Set([usual, ...others]).size).toBe(7);
});
