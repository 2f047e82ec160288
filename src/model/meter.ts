import type { Model, Usage } from "./model.ts";

export interface MeteredModel extends Model {
  /** Of every request so far, whatever came of it. */
  readonly spent: Required<Usage>;
}

/** Adds up what is spent through it. Meters may be nested, and each sees every request. */
export function metered(model: Model): MeteredModel {
  const spent = { input: 0, output: 0, cached: 0 };
  return {
    spent,
    async reply(request) {
      let reported = false;
      const onUsage = (usage: Usage): void => {
        reported = true;
        for (const kind of ["input", "output", "cached"] as const) spent[kind] += countOf(usage[kind]) ?? 0;
        request.onUsage?.(usage);
      };
      const reply = await model.reply({ ...request, onUsage });
      if (!reported) onUsage(reply.usage);
      return reply;
    },
  };
}

/** Far more than any request takes. A figure above it would soon overflow its column. */
const MOST_TOKENS = 50_000_000;

/** A provider's figure, if it can be a number of tokens. */
export function countOf(figure: unknown): number | undefined {
  return typeof figure === "number" && figure >= 0 && figure <= MOST_TOKENS ? Math.round(figure) : undefined;
}
