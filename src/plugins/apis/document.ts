import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { CORE_SCHEMA, intCoreTag, loadAll, mergeTag, YAMLException } from "js-yaml";
import { isJsonObject, type JsonObject, numberFrom } from "../../json/json.ts";
import { withDeadline } from "../../runtime/abort.ts";
import { MEBIBYTE, sizeText } from "../../runtime/body.ts";
import { AppError, reasonOf } from "../../runtime/errors.ts";
import { unreachedIn } from "../../runtime/unreached.ts";
import { decodeText } from "../../skills/decode-text.ts";
import { type ApiConfig, isWebAddress } from "./config.ts";
import { inLowerCase, type Outgoing, sendAndFollow } from "./http.ts";

const MOST_BYTES = 50 * MEBIBYTE;
const DOWNLOAD_MS = 20_000;

// The `yaml` package, which reads the config, takes several times as long over a large document.
const YAML = CORE_SCHEMA.withTags(mergeTag, {
  ...intCoreTag,
  resolve: (source, ...rest) =>
    /^-?[1-9]\d{15,}$/.test(source) ? numberFrom(source) : intCoreTag.resolve(source, ...rest),
});

/** @throws `AppError`, whose message goes on from "The API's document". It is retryable if none could be had. */
export async function loadDocument(
  config: ApiConfig,
  baseDir: string,
  signal: AbortSignal,
): Promise<JsonObject> {
  const bytes = isWebAddress(config.openapi)
    ? await download(config, signal)
    : await read(resolve(baseDir, config.openapi));
  const decoded = decodeText(bytes);
  if (!("text" in decoded)) throw flawed(`is not UTF-8 text at line ${decoded.line}. ${decoded.remedy}`);
  return withKnownVersion(parse(decoded.text));
}

async function read(path: string): Promise<Buffer> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error("it is not a file");
    if (file.size > MOST_BYTES) throw new Error(`it is larger than ${sizeText(MOST_BYTES)}`);
    return await readFile(path);
  } catch (error) {
    const why =
      (error as NodeJS.ErrnoException).code === "ENOENT" ? "there is no such file" : reasonOf(error);
    throw missing(
      `cannot be read from ${path}: ${why}. Correct openapi, whose path starts at the config file.`,
    );
  }
}

async function download({ openapi, url: api, headers }: ApiConfig, closed: AbortSignal): Promise<Buffer> {
  const get = (url: URL): Outgoing => ({
    method: "GET",
    url,
    headers: api && new URL(api).origin === url.origin ? inLowerCase(headers) : {},
  });
  const failed = (why: string, remedy = "Check openapi, or save the document and give its path."): AppError =>
    missing(`cannot be fetched from ${new URL(openapi).host}: ${why}. ${remedy}`);
  const overdue = (): Error => new Error(`it took over ${DOWNLOAD_MS / 1000} s`);
  const { status, body } = await withDeadline(closed, DOWNLOAD_MS, overdue, (signal) =>
    sendAndFollow(get(new URL(openapi)), { signal, mostBytes: MOST_BYTES }, get),
  ).catch((error) => {
    throw failed(unreachedIn(error)?.reason ?? reasonOf(error));
  });
  if (status === 401 || status === 403)
    throw failed(`HTTP ${status}`, "Check headers, which are sent only if url has the document's origin.");
  if (status !== 200) throw failed(`HTTP ${status}`);
  if (body instanceof Error) throw failed(body.message);
  return body;
}

function parse(text: string): unknown {
  if (/^\s*</.test(text)) throw flawed("is a web page. Give the JSON or YAML file that the page shows.");
  try {
    // JSON is YAML too. With `json`, a repeated key replaces the earlier one.
    return loadAll(text, { schema: YAML, json: true })[0];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const where = error.mark ? ` at line ${error.mark.line + 1}` : "";
    throw flawed(`is neither JSON nor YAML${where}: ${error.reason}. Correct the document.`);
  }
}

function withKnownVersion(document: unknown): JsonObject {
  if (!isJsonObject(document) || !(document.openapi ?? document.swagger))
    throw flawed('has no "openapi" key. Give an OpenAPI 3.0 or 3.1 document.');
  if (!document.openapi)
    throw flawed("is Swagger 2, which is not read. Convert it to OpenAPI 3, as `npx swagger2openapi` does.");
  // YAML reads an unquoted 3.0 as the number 3.
  const version = String(document.openapi).trim();
  if (/^3(\.[01](\..*)?)?$/.test(version)) return document;
  throw flawed(
    `is OpenAPI ${version.slice(0, 20)}, which is not read. Export it as 3.1, or write openapi: 3.1.0 if it uses nothing newer.`,
  );
}

export function flawed(message: string): AppError {
  return new AppError("api_invalid", message);
}

function missing(message: string): AppError {
  return new AppError("api_unreachable", message, { retryable: true });
}
