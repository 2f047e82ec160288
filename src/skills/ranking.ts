import { LRUCache } from "lru-cache";
import MiniSearch from "minisearch";
import type { Embedder } from "../model/model.ts";
import { unlessAborted, withDeadline } from "../runtime/abort.ts";
import type { Log } from "../runtime/log.ts";
import { indexTerms, queryTerms } from "../text/terms.ts";
import type { Skill } from "./skill.ts";

type Described = Pick<Skill, "name" | "description">;

export interface Embeddings {
  embedder: Embedder;
  queryPrefix?: string;
  documentPrefix?: string;
}

export interface Ranking<T> {
  /** Best first. By keywords, only those that share a word with the query. */
  skills: T[];
  /** Keywords miss too much to decide which skills the model may see. */
  by: "meaning" | "keywords";
  /** How many are not far behind the best by meaning: few for a clear query, many for a vague one. */
  contenders: number;
}

export interface Ranker {
  /** Falls back on keywords when the endpoint fails or is slow. */
  rank<T extends Described>(skills: readonly T[], query: string, signal: AbortSignal): Promise<Ranking<T>>;
  /** Embeds descriptions ahead of the first message. It never fails. */
  prepare(skills: readonly Described[]): Promise<void>;
  close(): void;
}

/** Small embedding models take 512 tokens, and a Chinese character is three bytes and up to one token. */
const TEXT_BYTES = 1400;
const PATIENCE_MS = 10_000;
/** Keywords break near ties, and catch names that an embedding model has never seen. */
const KEYWORD_WEIGHT = 0.2;
/** In standard deviations. A skill further behind the best is rarely the right one. */
const FAR_BEHIND = 6;
const REMEMBERED_TEXTS = 10_000;

export function createRanker(embeddings: Embeddings | null, log: Log, patienceMs = PATIENCE_MS): Ranker {
  const closing = new AbortController();
  const vectors = new LRUCache<string, Promise<number[]>>({ max: REMEMBERED_TEXTS });

  /** Shared between runs, and so outlives the patience of the one that asked first. */
  function vectorsOf({ embedder, documentPrefix = "" }: Embeddings, texts: string[]): Promise<number[][]> {
    // There may be more texts than the cache holds.
    const wanted = new Map(texts.map((text) => [text, vectors.get(text)]));
    const missing = [...wanted.keys()].filter((text) => !wanted.get(text));
    if (missing.length > 0) {
      const asked = embedder.embed(
        missing.map((text) => documentPrefix + text),
        closing.signal,
      );
      asked.catch(() => missing.map((text) => vectors.delete(text)));
      for (const [index, text] of missing.entries()) {
        const vector = asked.then((all) => unit(all[index] ?? []));
        wanted.set(text, vector);
        vectors.set(text, vector);
      }
    }
    return Promise.all(texts.map((text) => wanted.get(text) ?? []));
  }

  async function similarities(
    using: Embeddings,
    texts: string[],
    query: string,
    signal: AbortSignal,
  ): Promise<number[]> {
    const slow = (): Error => new Error(`The embedding model sent no vectors within ${patienceMs / 1000} s.`);
    const [documents, [asked = []]] = await withDeadline(signal, patienceMs, slow, (until) =>
      Promise.all([
        unlessAborted(until, () => vectorsOf(using, texts)),
        using.embedder.embed([(using.queryPrefix ?? "") + query], until),
      ]),
    );
    if (documents.some(({ length }) => length !== asked.length)) {
      vectors.clear();
      throw new Error("The endpoint now serves another embedding model.");
    }
    return documents.map((vector) => dot(vector, asked));
  }

  return {
    async rank(skills, message, signal) {
      const query = start(message);
      const texts = skills.map(textOf);
      const keywords = keywordScores(texts, query);
      if (embeddings) {
        try {
          const meaning = standardised(await similarities(embeddings, texts, query, signal));
          const scores = standardised(keywords).map(
            (score, at) => KEYWORD_WEIGHT * score + (meaning[at] ?? 0),
          );
          const least = Math.max(...scores) - FAR_BEHIND;
          return {
            skills: bestFirst(skills, scores, Number.NEGATIVE_INFINITY),
            by: "meaning",
            contenders: scores.filter((score) => score >= least).length,
          };
        } catch (err) {
          signal.throwIfAborted();
          log.warn({ err }, "skills are ranked by keywords, and every name is shown");
        }
      }
      return { skills: bestFirst(skills, keywords, 0), by: "keywords", contenders: 0 };
    },
    async prepare(skills) {
      if (!embeddings) return;
      await vectorsOf(embeddings, skills.map(textOf)).catch((err: unknown) => {
        if (!closing.signal.aborted) log.warn({ err }, "the skills could not be embedded");
      });
    },
    close: () => closing.abort(),
  };
}

function textOf({ name, description }: Described): string {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-_]+/g, " ");
  return start(`${words}: ${description}`);
}

function start(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(TEXT_BYTES));
  return text.slice(0, read);
}

function keywordScores(texts: readonly string[], query: string): number[] {
  const index = new MiniSearch({ fields: ["text"], tokenize: indexTerms, processTerm: (term) => term });
  index.addAll(texts.map((text, id) => ({ id, text })));
  const scores = texts.map(() => 0);
  // MiniSearch multiplies BM25 by the number of terms that matched, which favours long descriptions.
  for (const hit of index.search(query, { tokenize: queryTerms }))
    scores[hit.id] = hit.score / hit.queryTerms.length;
  return scores;
}

function bestFirst<T>(items: readonly T[], scores: readonly number[], above: number): T[] {
  return items
    .map((item, at) => ({ item, score: scores[at] ?? 0 }))
    .filter(({ score }) => score > above)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

/** In standard deviations from the mean, so that scores of any model and of keywords can be added. */
function standardised(scores: readonly number[]): number[] {
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  return unit(scores.map((score) => score - mean)).map((score) => score * Math.sqrt(scores.length));
}

function unit(vector: readonly number[]): number[] {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);
}
