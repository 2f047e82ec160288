import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { apiConfig } from "../../src/plugins/apis/config.ts";
import { ApiSource } from "../../src/plugins/apis/source.ts";
import { startApi } from "../support/billing-api.ts";

export const CONTEXT = {
  ...{ user: { id: "slack:U1", name: "Mei" }, message: "", language: "en", timezone: "UTC" },
  ...{ callId: "c1", idempotencyKey: "k1", signal: new AbortController().signal },
} as const;

export const documentOf = (paths: object, rest = {}) => JSON.stringify({ openapi: "3.0.3", paths, ...rest });
export const parameter = (where: string, name: string, rest = {}) => ({
  name,
  in: where,
  schema: {},
  ...rest,
});
export const taking = (schema: object, type = "application/json", rest = {}) => ({
  requestBody: { required: true, content: { [type]: { schema, ...rest } } },
});

/** A source named `billing` over a stand-in, once it has tried to read its document. */
export async function apiFor(document: string | Uint8Array, entry: (url: string) => object = () => ({})) {
  const api = await startApi();
  const baseDir = mkdtempSync(join(tmpdir(), "deskhand-api-"));
  writeFileSync(join(baseDir, "api.yaml"), document);
  const warnings: string[] = [];
  const warn = (_: object, message: string) => void warnings.push(message);
  const log = { debug() {}, info() {}, warn, error: warn, child: () => log };
  const config = apiConfig.parse({ openapi: "api.yaml", url: api.url, operations: ["*"], ...entry(api.url) });
  const source = new ApiSource("billing", { ...config, timeout: config.timeout ?? 60_000 }, { baseDir, log });
  onTestFinished(async () => {
    await source.close();
    rmSync(baseDir, { recursive: true });
  });
  await source.connect();
  const tool = (name: string) => source.tools()!.find((each) => each.name === `billing__${name}`)!;
  const run = async (name: string, args: any = {}, context = {}) =>
    tool(name).run(await tool(name).check(args, CONTEXT), { ...CONTEXT, ...context });
  return {
    ...{ api, source, warnings, tool, run },
    names: () => source.tools()?.map(({ name }) => name.replace("billing__", "")),
    reasons: () => Object.fromEntries(source.unusable().map(({ name, reason }) => [name, reason])),
    /** The request that a call makes. */
    sent: (name: string, args?: object) => run(name, args).then(() => api.received.at(-1)!),
  };
}
