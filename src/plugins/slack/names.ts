import pLimit from "p-limit";
import type { Profiles } from "./profiles.ts";

/** Slack takes about a hundred look-ups a minute. Anyone after these keeps their id. */
const MAX_LOOKUPS = 80;
const AT_ONCE = 10;
const MENTION = /<@([UW][A-Z\d]+)>/g;

/** Looks up whoever is mentioned anywhere in `said`, and gives what puts their names into a text. Never throws. */
export async function namerFor(said: unknown, profiles: Profiles): Promise<(text: string) => string> {
  const ids = [...new Set([...JSON.stringify(said).matchAll(MENTION)].map(([, id = ""]) => id))];
  const inTurn = pLimit(AT_ONCE);
  const found = await Promise.all(ids.slice(0, MAX_LOOKUPS).map((id) => inTurn(profiles.contactOf, id)));
  const names = new Map(ids.map((id, index) => [id, found[index]?.name ?? profiles.knownName(id)]));
  return (text) => text.replace(MENTION, (token, id) => names.get(id) ?? token);
}
