// What docs/policy.md and docs/approvals.md promise, as plainly as it can be said. It imports nothing from src.

export type Rules = { band: number; quorum: number; ceiling: number };
type Terms = { by: "finance" | "requester"; quorum: number };

export interface Request {
  to: string;
  /** Requests that were made in one message share it. */
  thread: string;
  asker: string;
  amount: number;
  /** The person who asked, then those who edited. */
  authors: string[];
  card: Card | null;
  state: "open" | "held" | "sent" | "over";
}

export interface Card extends Terms {
  request: Request;
  votes: string[];
}

const FREE = 10;
const PETTY = 50;
const MEI = ["slack:U2", "dingtalk:u200"];
const personOf = (id: string) => (MEI.includes(id) ? "mei" : id);

export function configFor({ band, quorum, ceiling }: Rules) {
  const over = (amount: number) => ({ tool: "pay", when: `double(args.amount) > ${amount}.0` });
  return {
    people: { mei: MEI },
    roles: { finance: ["mei", "slack:group:S1"], admin: ["slack:U6"] },
    policy: [
      { ...over(ceiling), action: "refuse" },
      { ...over(band), approvers: ["finance"], quorum },
      { ...over(PETTY), approvers: ["finance"] },
      { tool: "pay", when: `double(args.amount) <= ${FREE}.0`, action: "allow" },
    ],
  };
}

/** Each decision returns whether it counts. */
export class PolicyModel {
  readonly requests: Request[] = [];
  readonly cards: Card[] = [];
  paused = false;
  /** How often a card's votes were no longer enough when its write was about to run. */
  lapses = 0;

  constructor(
    public rules: Rules,
    public group: string[],
  ) {}

  ask(asker: string, to: string, amount: number, thread = to) {
    const request: Request = {
      to,
      thread,
      asker,
      amount,
      authors: [personOf(asker)],
      card: null,
      state: "over",
    };
    this.requests.push(request);
    this.#propose(request);
  }

  /** One message's payments. Returns the cards that they open, which are one list if there are several. */
  askForAll(asker: string, thread: string, amounts: number[]) {
    const before = this.cards.length;
    for (const [index, amount] of amounts.entries()) this.ask(asker, `${thread}-${index}`, amount, thread);
    return this.cards.slice(before);
  }

  /** A click on a list is that click on each card that the list was posted with. */
  decideAll(id: string, list: Card[], turnedDown: Card[]) {
    return list
      .map((card) => (turnedDown.includes(card) ? this.deny(id, card) : this.approve(id, card)))
      .includes(true);
  }

  approve(id: string, card: Card) {
    const person = personOf(id);
    if (!this.isOpen(card) || !this.may(id, card, card.request) || card.votes.includes(person)) return false;
    card.votes.push(person);
    if (card.votes.length === card.quorum) this.#run(card.request);
    return true;
  }

  deny(id: string, card: Card) {
    if (!this.#hasSay(id, card)) return false;
    this.end(card.request);
    return true;
  }

  edit(id: string, card: Card, amount: number) {
    const { request } = card;
    const edited = { amount, authors: [...request.authors, personOf(id)] };
    if (!this.#hasSay(id, card) || amount === request.amount || !this.#possible(edited)) return false;
    this.#propose(Object.assign(request, edited));
    return true;
  }

  /** By expiry or `/stop`. */
  end(request: Request) {
    if (request.state !== "sent") request.state = "over";
  }

  resume() {
    this.paused = false;
    for (const request of this.requests) if (request.state === "held") this.#run(request);
  }

  isOpen(card: Card) {
    return card.request.state === "open" && card.request.card === card;
  }

  may(id: string, { by }: Terms, { authors }: Pick<Request, "authors">) {
    const person = personOf(id);
    if (by === "requester") return person === authors[0];
    return ["mei", ...this.group].includes(person) && !authors.includes(person);
  }

  #hasSay(id: string, card: Card) {
    const { request } = card;
    return this.isOpen(card) && (request.authors.includes(personOf(id)) || this.may(id, card, request));
  }

  #termsFor({ amount, authors }: Pick<Request, "amount" | "authors">): Terms {
    if (amount > this.rules.band) return { by: "finance", quorum: this.rules.quorum };
    if (amount > PETTY) return { by: "finance", quorum: 1 };
    const free = amount <= FREE && authors.every((person) => person === authors[0]);
    return { by: "requester", quorum: free ? 0 : 1 };
  }

  #possible(request: Pick<Request, "amount" | "authors">) {
    const terms = this.#termsFor(request);
    const everyone = new Set(["mei", ...this.group, ...request.authors]);
    const able = [...everyone].filter((id) => this.may(id, terms, request));
    return request.amount <= this.rules.ceiling && able.length >= terms.quorum;
  }

  #propose(request: Request) {
    const card = { ...this.#termsFor(request), request, votes: [] };
    request.card = null;
    if (!this.#possible(request)) request.state = "over";
    else if (card.quorum === 0) this.#run(request);
    else {
      Object.assign(request, { state: "open", card });
      this.cards.push(card);
    }
  }

  #run(request: Request) {
    const terms = this.#termsFor(request);
    const votes = (request.card?.votes ?? []).filter((person) => this.may(person, terms, request));
    if (request.amount <= this.rules.ceiling && votes.length >= terms.quorum) {
      request.state = this.paused ? "held" : "sent";
    } else {
      this.lapses++;
      this.#propose(request);
    }
  }
}
