import { desc, eq, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database.ts";
import { NOTE, type Note } from "./read.ts";
import { notes } from "./schema.ts";
import { ownersOf, type Scope } from "./scope.ts";

/** A term that more notes have is common, and not all of those are read. That bounds what any term can cost. */
const COMMON = 300;
/** How many of the notes that were found are read, to see which common terms they have. */
const SHORTLIST = 600;

// These queries each leave the planner one good index, since the embedded database gathers no statistics.

export function newestNotes(db: Db, scope: Scope, limit: number): Promise<Note[]> {
  const newest = sql`(
    select id from ${eachOwner(scope)}, lateral (
      select id, owner from notes where owner <= owners.name order by owner desc, seq desc limit ${limit}) last
    where last.owner = owners.name) newest`;
  return db
    .select(NOTE)
    .from(notes)
    .where(sql`${notes.id} = any(array(select id from ${newest}))`)
    .orderBy(desc(notes.seq))
    .limit(limit);
}

/**
 * The notes that share most with the weighted terms, the best first and then the newest. A rarer term counts for more.
 * Common terms rank what the others have found, and find only the notes that have the weightiest of them together.
 */
export function relevantNotes(
  db: Db,
  scope: Scope,
  weights: ReadonlyMap<string, number>,
  limit: number,
): Promise<Note[]> {
  const having = (terms: SQL, bound: SQL): SQL => sql`
    select seq from ${eachOwner(scope)}, lateral (
      select seq from notes where terms @> (${terms} || owners.name) ${bound}) had`;
  const ranked = sql`(
    with found as materialized (
      select term, weight::float, array(${having(sql`array[term]`, sql`limit ${COMMON + 1}`)}) as seqs
      from json_each_text(${JSON.stringify(Object.fromEntries(weights))}::text::json) wanted(term, weight)),
    scored as materialized (
      select *, cardinality(seqs) > ${COMMON} as common, weight * ln(1 + ${COMMON}::float / cardinality(seqs)) as score
      from found where cardinality(seqs) > 0),
    common as materialized (select term, weight, score from scored where common),
    weightiest as (select term from common where weight = (select max(weight) from common)),
    by_rare as (
      select seq, sum(score) as score from scored, unnest(seqs) seq where not common
      group by seq order by 2 desc, seq desc limit ${SHORTLIST}),
    by_common as (
      ${having(sql`array(table weightiest)`, sql`and exists (table common) offset 0`)} order by seq desc limit ${limit}),
    shortlist as (
      select seq, max(score) as score from (table by_rare union all select seq, 0 from by_common) hits group by seq)
    select id, shortlist.score + (select coalesce(sum(score), 0) from common where term = any(terms)) as score
    from shortlist, lateral (select id, terms from notes where seq = shortlist.seq limit 1) note
    order by 2 desc, seq desc limit ${limit}) ranked`;
  return db
    .select(NOTE)
    .from(notes)
    .innerJoin(ranked, eq(notes.id, sql`ranked.id`))
    .orderBy(sql`ranked.score desc`, desc(notes.seq));
}

function eachOwner(scope: Scope): SQL {
  return sql`unnest(array[${sql.join(
    ownersOf(scope).map((owner) => sql`${owner}`),
    sql`, `,
  )}]::text[]) owners(name)`;
}
