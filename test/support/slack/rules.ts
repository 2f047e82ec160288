import { isDeepStrictEqual } from "node:util";
import { textObjects, Violation, type Workspace } from "./workspace.ts";

const TOKEN_PING = /<@[UW]\w+(\|[^>]*)?>|<!(here|channel|everyone|subteam\^\w+)(\|[^>]*)?>/g;
const BARE_PING = /(?<!\w)@(here|channel|everyone)\b/g;
const LINK = /https?:\/\/[^\s)>|]+/g;

export function within(text: unknown, limit: number, what: string, code = "invalid_blocks") {
  if (typeof text !== "string" || text.length === 0 || text.length > limit) {
    throw new Violation(code, `${what} must hold 1 to ${limit} characters`);
  }
}

function checkButtons(elements: any[]) {
  if (!elements?.length || elements.length > 25) throw new Violation("invalid_blocks", "1 to 25 actions");
  for (const button of elements) {
    within(button.text?.text, 75, "a button's label");
    if (button.url === undefined) within(button.value, 2000, "a button's value");
    else within(button.url, 3000, "a button's url");
    within(button.action_id, 255, "action_id");
  }
  if (new Set(elements.map((button) => button.action_id)).size < elements.length) {
    throw new Violation("invalid_blocks", "an action_id is repeated");
  }
}

function checkBlock(block: any) {
  if (block.type === "markdown") within(block.text, 12_000, "a markdown block", "msg_blocks_too_long");
  else if (block.type === "header") within(block.text?.text, 150, "a header");
  else if (block.type === "section") {
    within(block.text?.text, 3000, "a section");
    if (block.accessory) checkButtons([block.accessory]);
  } else if (block.type === "actions") checkButtons(block.elements);
  else if (block.type === "context") {
    if (!block.elements?.length || block.elements.length > 10) {
      throw new Violation("invalid_blocks", "1 to 10 context elements");
    }
    for (const element of block.elements) within(element.text, 3000, "a context element");
  } else if (block.type !== "divider") throw new Violation("invalid_blocks", `unknown block ${block.type}`);
}

const MOST_OPTIONS = { checkboxes: 10, radio_buttons: 10, static_select: 100, multi_static_select: 100 };

function checkOptions({ type, options = [], initial_option, initial_options }: any) {
  const refuse = (why: string) => new Violation("invalid_blocks", `${type}: ${why}`);
  if (options.length < 1 || options.length > MOST_OPTIONS[type]) throw refuse(`${options.length} options`);
  for (const { text, description, value } of options) {
    within(text?.text, 75, "an option's text");
    within(value, 150, "an option's value");
    if (description) within(description.text, 75, "an option's description");
  }
  if (new Set(options.map(({ value }: any) => value)).size < options.length)
    throw refuse("a value is repeated");
  if (takesSeveral(type) ? initial_option : initial_options) throw refuse("the wrong initial field");
  if (initial_options?.length === 0) throw refuse("initial_options is empty");
  for (const initial of [initial_option ?? initial_options ?? []].flat()) {
    if (!options.some((option: any) => isDeepStrictEqual(option, initial))) throw refuse("no such option");
  }
}

export function takesSeveral(type: string) {
  return type === "checkboxes" || type === "multi_static_select";
}

function checkInput({ block_id, label, element }: any) {
  within(block_id, 255, "block_id");
  within(label?.text, 2000, "an input's label");
  within(element?.action_id, 255, "action_id");
  if (element.type in MOST_OPTIONS) return checkOptions(element);
  if (element.type !== "plain_text_input") throw new Violation("invalid_blocks", `unknown ${element.type}`);
  if (element.initial_value !== undefined) within(element.initial_value, 3000, "initial_value");
}

export function checkView(view: any, type: "modal" | "home") {
  const refuse = (why: string) => new Violation("invalid_arguments", why);
  if (view?.type !== type) throw refuse(`the view must be a ${type}`);
  if (Buffer.byteLength(JSON.stringify(view)) > 250_000) throw new Violation("view_too_large");
  if (!view.blocks || view.blocks.length > 100) throw refuse("up to 100 blocks");
  if (view.private_metadata?.length > 3000) throw refuse("private_metadata is over 3,000 characters");
  const ids = view.blocks.flatMap((block: any) => block.block_id ?? []);
  if (new Set(ids).size < ids.length) throw refuse("a block_id is repeated");
  for (const block of view.blocks) {
    if (block.type === "markdown") throw refuse("a view takes no markdown block");
    if (block.type !== "input") checkBlock(block);
    else if (view.submit) checkInput(block);
    else throw refuse("an input needs a submit button");
  }
  if (type === "home") return view;
  for (const text of [view.title ?? {}, view.submit, view.close].filter(Boolean)) {
    within(text.text, 24, "a modal's title or button", "invalid_arguments");
  }
  return view;
}

function checkBlocks(blocks: any[]) {
  if (blocks.length > 50) throw new Violation("invalid_blocks", "over 50 blocks");
  for (const block of blocks) checkBlock(block);
  const total = blocks.flatMap(textObjects).reduce((sum, object) => sum + object.text.length, 0);
  if (total > 13_000) throw new Violation("msg_blocks_too_long", `${total} characters in blocks`);
}

/** Checks a message against Slack's limits, and returns it as Slack stores it. */
export function contentOf(args: any): { text: string; blocks?: any[] } {
  if (args.markdown_text !== undefined) {
    if (args.text !== undefined || args.blocks) throw new Violation("markdown_text_conflict");
    within(args.markdown_text, 12_000, "markdown_text", "msg_too_long");
    if (!args.markdown_text.trim()) throw new Violation("no_text");
    return { text: "", blocks: [{ type: "markdown", text: args.markdown_text }] };
  }
  if (!args.text?.trim() && !args.blocks?.length) throw new Violation("no_text");
  if (args.text?.length > 40_000) throw new Violation("msg_too_long", "text would be truncated");
  if (args.blocks) checkBlocks(args.blocks);
  return { text: args.text ?? "", blocks: args.blocks };
}

/** Slack stores Markdown, streamed or posted, as rich text. An edit with blocks must keep some. */
export function checkReplacement(stored: any[] = [], blocks: any[] = []) {
  const isRich = (block: any) => block.type === "markdown";
  if (stored.some(isRich) && blocks.length > 0 && !blocks.some(isRich)) throw new Violation("block_mismatch");
}

export function checkMetadata(metadata: any) {
  if (metadata && !(/^[\w-]+$/.test(metadata.event_type ?? "") && metadata.event_payload)) {
    throw new Violation("invalid_metadata_format");
  }
  return metadata;
}

/** Records whom a message notifies and which links Slack fetches, taking the worse case where unsure. */
export function recordEffects(workspace: Workspace, content: { text: string; blocks?: any[] }, args: any) {
  const parsed = (content.blocks ?? []).flatMap(textObjects).filter((object) => object.type !== "plain_text");
  const linksNames = args.link_names || args.parse === "full";
  const mayUnfurl = String(args.unfurl_links) !== "false" || String(args.unfurl_media) !== "false";
  for (const { text, verbatim } of [{ text: content.text, verbatim: !linksNames }, ...parsed]) {
    workspace.pings.push(...(text.match(TOKEN_PING) ?? []));
    if (!verbatim) workspace.pings.push(...(text.match(BARE_PING) ?? []));
    if (mayUnfurl) workspace.unfurls.push(...(text.match(LINK) ?? []));
    workspace.unfurls.push(...(text.match(/!\[[^\]]*\]\([^)]+\)/g) ?? []));
  }
}
