import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

interface Entry {
  user: string;
  /** The request's idempotency key, if it had one. */
  key?: string;
  /** Its arguments, to tell a repeat from another request under the same key. */
  request: string;
}

export interface SupportTicket {
  ticketId: string;
  orderId?: string;
  subject: string;
  description?: string;
}

export interface Refund {
  refundId: string;
  orderId: string;
  amount: string;
  currency: string;
  ticketId?: string;
  expectedDate: string;
}

export type Recorded<T> = Entry & { result: T };

export interface Ledger {
  tickets: Recorded<SupportTicket>[];
  refunds: Recorded<Refund>[];
}

export function readLedger(folder: string): Ledger {
  const file = fileIn(folder);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : { tickets: [], refunds: [] };
}

/** A crash leaves the old file or the new one, never a part of either. */
export function writeLedger(folder: string, ledger: Ledger): void {
  const file = fileIn(folder);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(ledger, null, 2), { flush: true, mode: 0o600 });
  renameSync(`${file}.new`, file);
}

function fileIn(folder: string): string {
  return join(folder, "sample-shop.json");
}
