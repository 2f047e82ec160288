import { expect, test } from "vitest";
import { apiFor, CONTEXT, documentOf, parameter, taking } from "./fixture.ts";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const TEXT = { type: "string" };

async function toolTaking(operation: object, schemas = {}, inherited: object[] = []) {
  const paths = {
    "/things/{id}": {
      parameters: [parameter("path", "id"), ...inherited],
      put: { operationId: "put", ...operation },
    },
  };
  const { tool, sent, reasons } = await apiFor(documentOf(paths, { components: { schemas } }));
  expect(reasons()).toEqual({});
  const shown = tool("put").parameters as any;
  const check = (args: object) =>
    tool("put")
      .check({ id: 1, ...args }, CONTEXT)
      .then(() => "ok", String);
  return { shown, check, sent: (args: object) => sent("put", { id: 1, ...args }) };
}

test("3.0's own keywords keep their meaning, and what only answers hold is not asked for", async () => {
  const Base = {
    required: ["id", "total"],
    properties: { id: { ...TEXT, readOnly: true }, total: ref("Total") },
  };
  const own = {
    properties: {
      note: { ...TEXT, nullable: true, required: true },
      state: { ...TEXT, enum: ["open"], nullable: true },
      parent: { nullable: true, allOf: [ref("Base"), { required: ["id"] }] },
      example: TEXT,
    },
  };
  const Total = { type: "number", minimum: 0, exclusiveMinimum: true };
  const { shown, check } = await toolTaking(taking({ allOf: [ref("Base"), own] }), { Base, Total });
  expect(Object.keys(shown.properties)).toEqual(["id", "total", "note", "state", "parent", "example"]);
  expect(shown.required).toEqual(["id", "total"]);
  expect(await check({ total: 1, note: null, state: null, parent: null })).toBe("ok");
  expect(await check({ total: 1, parent: { total: 2 } })).toBe("ok");
  expect(await check({ total: 0 })).toContain("total: must be > 0");
  expect(await check({ total: 1, parent: { total: 0 } })).toContain("parent.total: must be > 0");
  expect(await check({ total: 1, admin: true })).toContain('additional properties ("admin")');
});

test("a malformed keyword is not shown, and costs only its own check", async () => {
  const schema = { properties: { a: { type: "text", maxLength: "9", enum: ["x"] } } };
  const { shown, check } = await toolTaking(taking(schema));
  expect(shown.properties.a).toEqual({ enum: ["x"] });
  expect(await check({ a: "x" })).toBe("ok");
  expect(await check({ a: "y" })).toContain("one of the allowed values");
});

test("one name in the path, the query and the body makes three arguments", async () => {
  const parameters = [
    parameter("query", "id"),
    parameter("query", "page[size]", { schema: { type: "integer" } }),
  ];
  const inherited = [parameter("query", "page[size]", { required: true, schema: TEXT })];
  const { shown, sent } = await toolTaking(
    { parameters, ...taking({ properties: { id: TEXT } }) },
    {},
    inherited,
  );
  expect(Object.keys(shown.properties)).toEqual(["id", "page_size", "query_id", "body"]);
  expect(await sent({ query_id: 2, page_size: 5, body: { id: "3" } })).toMatchObject({
    url: "/things/1?page%5Bsize%5D=5&id=2",
    body: '{"id":"3"}',
  });
});

test("a body that may be left out needs its required properties only once it has any", async () => {
  const schema = { required: ["a"], properties: { a: TEXT, b: TEXT } };
  const { check, sent } = await toolTaking({ requestBody: { content: { "application/json": { schema } } } });
  expect((await sent({})).body).toBe("");
  expect(await check({ b: "" })).toContain("must have required property 'a'");
  expect((await sent({ a: "x" })).body).toBe('{"a":"x"}');
});

test("alternatives with a discriminator may overlap, even through their parent", async () => {
  const Pet = {
    required: ["kind"],
    oneOf: [ref("Cat"), ref("Dog")],
    discriminator: { propertyName: "kind" },
  };
  const pet = { allOf: [ref("Pet"), { properties: { name: TEXT } }] };
  const { check } = await toolTaking(taking(ref("Pet")), { Pet, Cat: pet, Dog: pet });
  expect(await check({ body: { kind: "Cat", name: "Mo" } })).toBe("ok");
  expect(await check({ body: { name: "Mo" } })).toContain("must have required property 'kind'");
});

test("a model sees a bounded outline of a recursive or vast schema, and all of it is checked", async () => {
  const level = (at: number) => ({
    type: "object",
    description: "A long description. ".repeat(40),
    properties: {
      size: { type: "integer" },
      top: ref("L0"),
      left: ref(`L${at + 1}`),
      right: ref(`L${at + 1}`),
    },
  });
  const schemas = {
    ...Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`L${at}`, level(at)])),
    L30: TEXT,
  };
  const deep = await toolTaking(taking(ref("L0")), schemas);
  const nested = (size: unknown) =>
    Array(20)
      .fill(0)
      .reduce((left) => ({ left }), { top: { size } });
  expect(JSON.stringify(deep.shown).length).toBeLessThanOrEqual(12_000);
  expect(JSON.stringify(deep.shown)).not.toContain("$ref");
  expect(deep.shown.properties.left.properties.size).toEqual({ type: "integer" });
  expect(await deep.check(nested(1))).toBe("ok");
  expect(await deep.check(nested("one"))).toContain("top.size: must be integer");

  const properties = Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`field${at}`, TEXT]));
  const wide = await toolTaking(taking({ properties, required: ["field699"] }));
  expect(JSON.stringify(wide.shown).length).toBeLessThanOrEqual(12_000);
  expect(wide.shown.properties).toHaveProperty("field699");
  expect(await wide.check({ field699: "", field500: 5 })).toContain("field500: must be string");
});
