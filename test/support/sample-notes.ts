import type { Db } from "../../src/store/database.ts";
import { rowOf } from "../../src/store/notes/change.ts";
import { notes } from "../../src/store/notes/schema.ts";
import type { Scope } from "../../src/store/notes/scope.ts";

const AUTHOR = { id: "slack:U1", name: "Sample Author" };
let made = 0;

/** Stores these texts as they are, the last as the newest. */
export async function seedNotes(db: Db, scope: Scope, texts: string[], author = AUTHOR) {
  const rows = texts.map((text) => ({
    ...rowOf({ scope, text }, author),
    id: `N0${String(made++).padStart(6, "0")}`,
  }));
  for (let at = 0; at < rows.length; at += 1000) await db.insert(notes).values(rows.slice(at, at + 1000));
  return rows.map(({ id }) => id);
}

/** Sample notes in both languages, which share most of their words. */
export function fillerNotes(count: number) {
  const kinds = [
    (n: number) => `Refunds for customer c${n} go to team t${n % 40}`,
    (n: number) => `客户 k${n} 的退款由第 ${n % 40} 组处理`,
    (n: number) => `Invoices of supplier s${n} are paid on day ${n % 28}`,
    (n: number) => `仓库 w${n} 每月 ${n % 28} 号盘点`,
  ];
  return Array.from({ length: count }, (_, n) => kinds[n % kinds.length]!(n));
}
