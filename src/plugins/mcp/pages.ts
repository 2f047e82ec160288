import type { RequestMethod, Result } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../json/json.ts";
import { Fault } from "./fault.ts";

const MAX_PAGES = 200;

/** The SDK leaves tasks out of its own list. */
export type Method = RequestMethod | "tasks/get" | "tasks/result";

/**
 * Sends one request.
 *
 * @throws `Fault`
 */
export type Ask = (method: Method, params: JsonObject) => Promise<Result>;

/** A whole list, unparsed: the SDK's own methods give one page, and throw if one item is malformed. */
export async function everyPage(ask: Ask, method: Method, key: string): Promise<unknown[]> {
  const pages: unknown[][] = [];
  let cursor: string | undefined;
  while (pages.length < MAX_PAGES) {
    const page = await ask(method, cursor ? { cursor } : {});
    const items = page[key];
    if (!Array.isArray(items)) throw new Fault(`answered ${method} without a list of ${key}`);
    pages.push(items);
    if (typeof page.nextCursor !== "string" || !page.nextCursor) return pages.flat();
    cursor = page.nextCursor;
  }
  throw new Fault(`lists more than ${MAX_PAGES} pages of ${key}`, { remedy: "Check its nextCursor." });
}
