import type { Log } from "../runtime/log.ts";
import { isNegotiable, type ProviderFault } from "./faults.ts";
import type { ModelMessage } from "./model.ts";
import { formatLastUsed, portableMessages } from "./request.ts";
import type { ReplyReader, WireFormat, WireRequest } from "./wire-format.ts";

/** The first is used until the provider asks for another. */
export type Formats = readonly [WireFormat, ...WireFormat[]];

/** How one request is put, which changes as its provider refuses it. */
export interface Negotiation {
  readonly format: WireFormat;
  body(): string;
  reader(): ReplyReader;
  /** False if the fault asks for nothing that has not been tried. */
  adaptTo(fault: unknown): boolean;
  /** Later requests begin with what has led to this reply. */
  succeeded(): void;
}

/** A proxy may pass on its provider's advice to use an API that it, or the key, does not offer. */
const NOT_OFFERED = [401, 403, 404, 405, 501];

/** Learns, for one model at one address, which format its provider wants and what it demands in each. */
export function createNegotiator(
  formats: Formats,
  source: string,
  log: Log,
): (request: WireRequest) => Negotiation {
  const [first] = formats;
  const learnt = new Map(formats.map((format) => [format, new Set<string>()]));
  let usual = first;

  /** A restart forgets the switch. The conversation's reasoning would be lost if the first format took this request. */
  function resumed(messages: readonly ModelMessage[]): WireFormat | undefined {
    const last = formatLastUsed(messages, source);
    return formats.find((format) => format !== first && format.name === last);
  }

  return (request) => {
    let format = resumed(request.messages) ?? usual;
    let demands = new Set(learnt.get(format));
    let switched = false;
    const tried = new Set([format]);

    function bodyWith(...more: string[]): string {
      const messages = portableMessages(request.messages, { source, format: format.name });
      return JSON.stringify(format.body({ ...request, messages }, new Set([...demands, ...more])));
    }

    function switchTo(other: WireFormat | undefined): boolean {
      if (!other) return false;
      log.info({ api: other.name }, "asking the model through another API");
      [format, demands, switched] = [other, new Set(learnt.get(other)), true];
      tried.add(other);
      return true;
    }

    function meet({ message }: ProviderFault): boolean {
      const [demand] =
        Object.entries(format.demands).find(
          ([each, words]) => words.test(message) && bodyWith(each) !== bodyWith(),
        ) ?? [];
      if (!demand) return false;
      log.info({ demand }, "adapting the request to the model's provider");
      demands.add(demand);
      return true;
    }

    return {
      get format() {
        return format;
      },
      body: bodyWith,
      reader: () => format.reader(request),
      adaptTo(fault) {
        if (!isNegotiable(fault)) return false;
        // The refusal that names the Responses API also offers to go without reasoning, which is the worse choice.
        const named = formats.find((each) => !tried.has(each) && each.askedFor?.test(fault.message));
        const isDeadEnd = format !== first && NOT_OFFERED.includes(fault.status ?? 0);
        return switchTo(named) || meet(fault) || (isDeadEnd && switchTo(first));
      },
      succeeded() {
        if (switched) usual = format;
        for (const demand of demands) if (!format.passing?.includes(demand)) learnt.get(format)?.add(demand);
      },
    };
  };
}
