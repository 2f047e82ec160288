import { NOTE_ID, readNoteId } from "../text/note-id.ts";

// What follows /remember and /memory, in English and Chinese.

export type MemoryCommand =
  | { kind: "list"; search: string; page: number }
  /** `id` is null where none can be made out. */
  | { kind: "forget"; id: string | null };

const GAP = "[\\s:：,，]*";
const REPLACE = new RegExp(`^(?:replace|替换|更新)${GAP}\`?(${NOTE_ID})(?![A-Z\\d])\`?${GAP}`, "i");
/** These say no more than the command does. Without a pause after it, 记住 may begin a sentence, as in 记住密码. */
const LEAD_IN = /^(?:记住|记下|记一下)[\s:：,，]+/;
const FORGET = new RegExp(`^(?:(?:forget|delete|remove)\\b|删除|忘记|忘掉)${GAP}(.*)$`, "is");
const ALL = /^(?:list|all|列表|全部)$/i;
const PAGE = /(?:^|\s)(?:(?:page|页)\s*([1-9]\d{0,5})|第\s*([1-9]\d{0,5})\s*页)$/i;

/** A note may begin with "replace", unless an id follows. */
export function parseRemember(rest: string): { text: string; replaces?: string } {
  const [head, id] = REPLACE.exec(rest) ?? [];
  if (head && id) return { text: rest.slice(head.length), replaces: id.toUpperCase() };
  return { text: rest.replace(LEAD_IN, "") };
}

export function parseMemory(rest: string): MemoryCommand {
  const [, named] = FORGET.exec(rest) ?? [];
  if (named !== undefined) return { kind: "forget", id: readNoteId(named.replace(/[.。]$/, "")) };
  const [, page, chinesePage] = PAGE.exec(rest) ?? [];
  return {
    kind: "list",
    search: rest.replace(PAGE, "").trim().replace(ALL, ""),
    page: Number(page ?? chinesePage ?? 1),
  };
}
