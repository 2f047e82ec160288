import { z } from "zod";
import type { Log } from "../../runtime/log.ts";
import type { Language } from "../../text/language.ts";
import { plain } from "../../text/markdown.ts";
import { queryTerms } from "../../text/terms.ts";
import { defineTool } from "../../tools/define-tool.ts";
import { type Tool, type ToolContext, ToolError } from "../../tools/tool.ts";
import type { Skipped } from "./folder.ts";
import type { Findings, Library } from "./library.ts";
import type { Passage } from "./passages.ts";
import { WORDING } from "./wording.ts";

const PAGE_PASSAGES = 5;
/** Under the 8,000 characters that the model is shown, with room for masking. */
const PAGE_CHARS = 7_500;
const MOST_WARNINGS = 5;
const WARNED_NAME_CHARS = 120;

type Page = {
  total: number;
  showing: number;
  nextOffset: number | null;
  documentsSearched: number;
  passages: Passage[];
  warnings: string[];
};

export function knowledgeTools({ folder, log }: { folder: string; log: Log }): Tool[] {
  let library: Promise<Library> | undefined;
  const searchDocs = defineTool({
    name: "search_docs",
    description:
      "Search the team's documents by keyword. Returns the best passages, each with its file and heading. " +
      "`total` counts every passage that has any of the words. Words are not translated.",
    input: z.object({
      query: z.string().trim().min(1).max(500).describe("A few keywords, in English, Chinese or both."),
      offset: z.int().min(0).default(0).describe("For the next page, the last result's nextOffset."),
      limit: z
        .int()
        .min(1)
        .max(PAGE_PASSAGES)
        .default(PAGE_PASSAGES)
        .describe("The most passages to return."),
    }),
    effect: "read",
    async run({ query, ...page }, { language }) {
      const words = WORDING[language];
      const terms = queryTerms(query);
      if (terms.length === 0) throw new ToolError(words.noWords, words.giveWords);
      library ??= import("./library.ts").then(({ Library }) => new Library(folder, log));
      const findings = await (await library).search(terms).catch((err) => {
        log.error({ err, folder }, "the documents folder cannot be read; check knowledge.folder");
        throw new ToolError(words.noFolder, words.checkFolder);
      });
      return pageOf(findings, page, language);
    },
    present,
  });
  return [searchDocs];
}

function pageOf(
  { passages, documents, skipped }: Findings,
  { offset, limit }: { offset: number; limit: number },
  language: Language,
): Page {
  for (let size = limit; ; size--) {
    const shown = passages.slice(offset, offset + size);
    const page = {
      total: passages.length,
      showing: shown.length,
      nextOffset: offset + size < passages.length ? offset + size : null,
      documentsSearched: documents,
      passages: shown,
      warnings: warningsOf(skipped, language),
    };
    if (size === 1 || JSON.stringify(page).length <= PAGE_CHARS) return page;
  }
}

function warningsOf(skipped: readonly Skipped[], language: Language): string[] {
  const words = WORDING[language];
  const named = skipped.slice(0, MOST_WARNINGS).map(({ file, why }) => {
    const name = file.length > WARNED_NAME_CHARS ? `…${file.slice(-WARNED_NAME_CHARS).toWellFormed()}` : file;
    return words.notSearched(name, words.skipped[why]);
  });
  return skipped.length > named.length ? [...named, words.moreSkipped(skipped.length - named.length)] : named;
}

function present(page: Page, { language }: ToolContext): string {
  const words = WORDING[language];
  const none = page.documentsSearched === 0 ? words.empty : words.nothing(page.documentsSearched);
  const quotes = page.passages.map(({ file, heading, text }) => {
    const source = [`**${plain(file)}**`, plain(heading)].filter(Boolean).join(" › ");
    return [source, ...text.split("\n").map((line) => `> ${plain(line)}`.trimEnd())].join("\n");
  });
  const count = page.total === 0 ? none : words.found(page.total, page.showing);
  return [count, ...quotes, ...page.warnings.map(plain)].join("\n\n");
}
