import { z } from "zod";
import type { User } from "../../channel-api/user.ts";

const MYSELF = /^(?:me|myself|我|我自己|自己|本人)$/i;

/** Postgres cannot store a NUL. */
export function text(max: number): z.ZodString {
  return z
    .string()
    .trim()
    .max(max)
    .refine((value) => !value.includes("\0"), "remove the NUL character");
}

export function line(max: number): z.ZodString {
  return text(max)
    .min(1)
    .refine((value) => !/[\r\n]/.test(value), "write it on one line");
}

export function ticketNumber(): z.ZodString {
  return line(200).describe("The ticket number, exactly as it was written.");
}

export function person(): z.ZodString {
  return line(200).refine((name) => withoutAt(name) !== "", "give a person's name");
}

export function day(): z.ZodISODate {
  return z.iso.date("write a date as YYYY-MM-DD, such as 2025-06-16");
}

export function isMyself(name: string): boolean {
  return MYSELF.test(withoutAt(name));
}

/** The name to store for someone whom the user named. */
export function personNamed(name: string, user: User): string {
  return withoutAt(isMyself(name) ? user.name : name);
}

function withoutAt(name: string): string {
  return name.replace(/^[@＠\s]+/, "").trim();
}
