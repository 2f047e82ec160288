import type { Ungrounded, Value } from "../../store/records/grounding.ts";
import type { Call, Run } from "../../store/records/run.ts";
import type { Redact } from "../../text/secrets.ts";
import type { Tool } from "../../tools/tool.ts";
import { mayShowPictures } from "../content/pictures.ts";
import type { Shelf } from "../content/shelf.ts";
import type { Offer } from "../offer.ts";
import { withoutExamples } from "./instructions.ts";
import { namedInstead } from "./other-id.ts";
import { Passage } from "./passage.ts";
import { type Source, wordsOf, writtenArgs } from "./results.ts";
import { notStored, type Sources, sourcesFor } from "./sources.ts";
import { valuesIn } from "./values.ts";

interface Needs {
  run: Run;
  offer: Offer;
  shelf: Shelf;
  history(): Promise<Run[]>;
  notes(): Promise<string | undefined>;
  conceal: Redact;
}

/** So many of the ids that a message names are kept with a mark. */
const MOST_NAMED = 10;

/** Finds the ids, amounts and addresses in a model's write that it cannot have had from anywhere. */
export class Grounding {
  readonly #sources = new Map<number, Sources>();
  readonly #found = new Map<Call, Ungrounded[]>();

  constructor(private readonly needs: Needs) {}

  /** A workflow's steps and a program's calls are not the model's, and have none. */
  async ungroundedIn(call: Call, tool: Tool): Promise<Ungrounded[]> {
    if (tool.effect !== "write" || this.needs.run.turns[call.turn]?.author !== "model") return [];
    const found = this.#found.get(call) ?? (await this.#search(call, tool));
    this.#found.set(call, found);
    return found;
  }

  async #search(call: Call, tool: Tool): Promise<Ungrounded[]> {
    const { run, offer, shelf, notes, conceal } = this.needs;
    const { turn } = call;
    const args = writtenArgs(call);
    const values = valuesIn(args, tool.parameters);
    if (values.length === 0) return [];
    const history = await this.needs.history();
    const sources = this.#sources.get(turn) ?? sourcesFor(run, turn, history);
    this.#sources.set(turn, sources);
    const notIn = (some: readonly Source[]) => (value: Value) => !some.some((source) => source.has(value));

    const unsaid = values.filter(notIn([...sources.said, ...sources.made]));
    if (unsaid.length === 0) return [];
    const fixed = [offer.active?.instructions ?? "", tool.description].map(withoutExamples);
    const unfixed = unsaid.filter(notIn([new Passage([...fixed, await notes()].join("\n"))]));
    const missing = await notStored(shelf, [run, ...history], unfixed.filter(notIn(sources.read)));
    const pictured = mayShowPictures(run, history);
    const written = new Passage(wordsOf(args));
    const found: Ungrounded[] = [];
    for (const value of unfixed) {
      const named = value.kind === "id" ? namedInstead(run.text, value) : [];
      // A call that also has the named one, as when it links two tickets, has not mistaken it.
      const isOther = named.length > 0 && !named.some((text) => written.has({ kind: "id", text }));
      if (missing.includes(value)) found.push({ ...value, ...(pictured && { pictured }) });
      if (isOther) found.push({ ...value, named: named.slice(0, MOST_NAMED).map((text) => conceal(text)) });
    }
    return found;
  }
}
