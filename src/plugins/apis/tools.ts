import { setImmediate as nextTurn } from "node:timers/promises";
import type { JsonObject } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { clip } from "../../text/clip.ts";
import { type ArgumentCheck, compileCheck } from "../../tools/remote/arguments.ts";
import { digest, fullName } from "../../tools/remote/names.ts";
import type { UnusableTool } from "../../tools/source.ts";
import type { Tool } from "../../tools/tool.ts";
import { addressOf } from "./address.ts";
import { type Api, read, write } from "./call.ts";
import { settingsOf } from "./config.ts";
import { flawed } from "./document.ts";
import { inLowerCase } from "./http.ts";
import { inputsOf } from "./inputs.ts";
import { type Listed, listOperations, operationsFor, remedyForUnknown } from "./operations.ts";
import { outlineOf } from "./outline.ts";
import { requestFor, type Target } from "./request.ts";
import { resolveInputs, Unusable } from "./resolve.ts";

/** The most that every provider takes. */
const DESCRIPTION_CHARACTERS = 1_000;
const SUMMARY_CHARACTERS = 120;

export interface Offer {
  tools: Tool[];
  unusable: UnusableTool[];
  /** Where the tools' calls go. */
  bases: URL[];
}

type Rules = Pick<Tool, "name" | "effect" | "idempotent">;

/** The tools for the chosen operations, and what is wrong with the rest. @throws `AppError` */
export async function offerOf(api: Api, document: JsonObject, signal: AbortSignal): Promise<Offer> {
  const listed = listOperations(document);
  const offer: Offer = { tools: [], unusable: [], bases: [] };
  const named = (key: "operations" | "readOnly" | "writes" | "idempotent"): Set<Listed> => {
    const found = api.config[key].flatMap((entry) => {
      const operations = operationsFor(entry, listed);
      if (operations.length > 0) return operations;
      const remedy = remedyForUnknown(entry, listed, document);
      // Going on would let the operation that was meant run with no approval.
      if (key === "writes") throw flawed(`lacks "${entry}", which writes names. ${remedy}`);
      const why = `The document has no such operation. ${remedy}`;
      offer.unusable.push({
        name: entry,
        reason: key === "operations" ? why : `It is named under ${key}. ${why}`,
      });
      return [];
    });
    return new Set(found);
  };
  const [chosen, readOnly, writes, idempotent] = [
    named("operations"),
    named("readOnly"),
    named("writes"),
    named("idempotent"),
  ];
  const names = listed.map(({ name }) => name);

  for (const each of chosen) {
    // A large document must not keep the bot from its other work.
    await nextTurn(undefined, { signal });
    const reads =
      !writes.has(each) && (readOnly.has(each) || each.method === "GET" || each.method === "HEAD");
    const name = fullName(api.name, each.name, names);
    try {
      const { tool, base } = await toolFor(api, each, document, {
        name,
        effect: reads ? "read" : "write",
        idempotent: idempotent.has(each),
      });
      offer.tools.push(tool);
      offer.bases.push(base);
    } catch (error) {
      const reason =
        error instanceof Unusable
          ? error.message
          : `It cannot be read (${messageOf(error)}). Correct the document.`;
      offer.unusable.push({ name: each.label, reason });
    }
  }
  offer.tools.sort((a, b) => (a.name < b.name ? -1 : 1));
  return offer;
}

async function toolFor(
  api: Api,
  listed: Listed,
  document: JsonObject,
  rules: Rules,
): Promise<{ tool: Tool; base: URL }> {
  const { method, route } = listed;
  const { base, path } = addressOf(listed, document, api.config);
  const headers = inLowerCase(api.config.headers);
  const settled = {
    headers: Object.keys(headers),
    query: [...base.searchParams.keys()].map((key) => key.toLowerCase()),
  };
  const { schema, places, body } = inputsOf({ method, path }, await resolveInputs(listed, document), settled);
  const target: Target = { method, base, path, headers, places, body, allowSlash: api.config.allowSlash };
  const [summary = "", details = ""] = [listed.operation.summary, listed.operation.description].map((text) =>
    typeof text === "string" ? text.replace(/<\/?(p|a|b|i|code|strong|em|br)\b[^<>]*>/g, "").trim() : "",
  );
  const about = [summary.replace(/\.$/, ""), `(${route}).`, details === summary ? "" : details].join(" ");
  const description = clip(about, DESCRIPTION_CHARACTERS);
  const title = clip(summary, SUMMARY_CHARACTERS);
  // A new token leaves waiting approvals as they are, and a new host or account voids them.
  const destination = [base.origin, base.pathname, settingsOf(api.config).others];
  // Compiling takes long, and most tools of a large API are never called.
  let compiled: ArgumentCheck | undefined;

  const tool: Tool = {
    ...rules,
    description,
    parameters: outlineOf(schema),
    final: false,
    timeoutMs: api.config.timeout,
    version: digest([route, destination, description, schema, places, body, rules.effect]),
    async check(args) {
      compiled ??= compileCheck(schema);
      compiled.checkArguments(args);
      requestFor(target, args);
      return args;
    },
    async preview(args) {
      const line = `${method} ${requestFor(target, args).path}`;
      return title ? `${title} (${line})` : line;
    },
    async run(args, context) {
      const { path: _, ...outgoing } = requestFor(target, args);
      return rules.effect === "read" ? read(api, outgoing, base, context) : write(api, outgoing, context);
    },
  };
  return { tool, base };
}
