// @module-tag slow
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Card, configFor, PolicyModel, type Rules } from "../support/policy-model.ts";
import { type CrashPoint, startReplicas } from "../support/replicas.ts";

const SEED = 1;
const STEPS = 220;
const ADMIN = "slack:U6";
const PEOPLE = ["slack:U1", "slack:U2", "dingtalk:u200", "slack:U3", "slack:U4", "slack:U5"];
const AMOUNTS = [5, 30, 100, 300, 300, 500, 501, 900, 900, 2000, 9000];
const GROUPS = [["U3", "U4"], ["U4", "U5"], ["U1", "U3", "U5"], ["U3"], ["U1", "U4", "U5"]];
const RULES: Rules[] = [
  { band: 500, quorum: 2, ceiling: 5000 },
  { band: 200, quorum: 2, ceiling: 1000 },
  { band: 500, quorum: 3, ceiling: 5000 },
];
const WEIGHTS = {
  ask: 9,
  approve: 22,
  edit: 7,
  deny: 2,
  expire: 1,
  stop: 1,
  regroup: 4,
  configure: 2,
  pause: 2,
};
const WITH_LISTS = { ...WEIGHTS, ask: 1, approve: 4, askForAll: 6, approveAll: 18, leaveOut: 5, denyAll: 1 };
/** A write's commits are the last vote, its start, its result, its receipt and the run's end. */
const CRASH_POINTS = [2, 3, 1, 4, 5].flatMap((commit) =>
  (["after", "before"] as const).map((when) => ({ commit, when })),
);

type Office = Awaited<ReturnType<typeof startReplicas>>;
type Replica = Awaited<ReturnType<Office["start"]>>;
/** What is done to the bot, and for a decision whether the model says that it counts. */
type Move = { label: string; act(bot: Replica): Promise<any>; counts?: boolean };

function diceFrom(seed: number) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: STEPS * 20 });
  const roll = (sides: number) => numbers.pop()! % sides;
  return { roll, pick: <T>(items: readonly T[]) => items[roll(items.length)]! };
}

/** The bot and the model side by side. */
async function startGame(seed: number, weights: Partial<typeof WITH_LISTS>) {
  const { roll, pick } = diceFrom(seed);
  const office = await startReplicas(configFor(RULES[0]!));
  const model = new PolicyModel(RULES[0]!, []);
  const regroup = (members: string[]) => {
    model.group = members.map((id) => `slack:${id}`);
    office.slack.setGroup("S1", members);
  };
  regroup(GROUPS[0]!);
  const lists: Card[][] = [];
  const [ids, listIds] = [new Map<Card, string>(), new Map<Card, string | null>()];
  const game = { office, model, roll, bot: await office.start(), ids, lists, listIds };

  const openCards = () => model.cards.filter((card) => model.isOpen(card));
  /** Mostly an open card and someone with a right to it, or nothing would ever run. */
  function decision(action: "approve" | "deny" | "edit"): Move {
    const card = pick(roll(8) ? openCards() : model.cards);
    const able = PEOPLE.filter((id) => model.may(id, card, card.request));
    const id = pick(roll(4) && able.length > 0 ? able : PEOPLE);
    const amount = pick(AMOUNTS);
    const values = action === "edit" ? { amount: `${amount}` } : undefined;
    return {
      label: `${id} ${action} ${card.request.to} ${values?.amount ?? ""}`,
      counts: model[action](id, card, amount),
      act: (bot) => bot.decide(id, action, game.ids.get(card)!, values),
    };
  }
  function listDecision(action: "approve" | "leaveOut" | "deny"): Move {
    const live = lists.filter((list) => list.some((card) => model.isOpen(card)));
    if (live.length === 0) return decision("approve");
    const list = pick(roll(8) ? live : lists);
    const able = PEOPLE.filter((id) =>
      list.some((card) => model.isOpen(card) && model.may(id, card, card.request)),
    );
    const id = pick(roll(4) && able.length > 0 ? able : PEOPLE);
    const left = pick(list);
    const values = action === "leaveOut" ? { except: `${list.indexOf(left) + 1}` } : undefined;
    return {
      label: `${id} ${action} the list of ${left.request.thread} ${values?.except ?? ""}`,
      counts: model.decideAll(id, list, { approve: [], leaveOut: [left], deny: list }[action]),
      act: (bot) => bot.decide(id, action, listIds.get(left)!, values),
    };
  }
  const saying = (id: string, text: string, thread: string, key: string): Move => ({
    label: `${id} says ${text} in ${thread}`,
    act: (bot) => bot.say(id, text, thread, key),
  });

  const moves: Record<keyof typeof WITH_LISTS, (key: string) => Move> = {
    ask(key) {
      const [id, amount] = [pick(PEOPLE), pick(AMOUNTS)];
      model.ask(id, key, amount);
      return saying(id, `/payments ${key} ${amount}`, key, key);
    },
    askForAll(key) {
      const [id, amounts] = [pick(PEOPLE), Array.from({ length: 2 + roll(3) }, () => pick(AMOUNTS))];
      const cards = model.askForAll(id, key, amounts);
      if (cards.length > 1) lists.push(cards);
      return saying(
        id,
        `/payments ${amounts.map((amount, index) => `${key}-${index} ${amount}`).join(" ")}`,
        key,
        key,
      );
    },
    approveAll: () => listDecision("approve"),
    leaveOut: () => listDecision("leaveOut"),
    denyAll: () => listDecision("deny"),
    approve: () => decision("approve"),
    edit: () => decision("edit"),
    deny: () => decision("deny"),
    expire() {
      const card = pick(openCards());
      model.end(card.request);
      return { label: `${card.request.to} expires`, act: async () => office.expire(game.ids.get(card)!) };
    },
    stop(key) {
      const request = pick(model.requests.filter(({ state }) => state === "open" || state === "held"));
      for (const each of model.requests) if (each.thread === request.thread) model.end(each);
      return saying(request.asker, "/stop", request.thread, key);
    },
    regroup() {
      regroup(pick(GROUPS));
      return { label: `the group is ${model.group}`, act: async () => {} };
    },
    configure() {
      model.rules = pick(RULES.filter((rules) => rules !== model.rules));
      office.desk.configure(configFor(model.rules));
      return { label: `the rules are ${JSON.stringify(model.rules)}`, act: () => restart() };
    },
    pause(key) {
      if (model.paused) model.resume();
      else model.paused = true;
      return saying(ADMIN, model.paused ? "/pause" : "/resume", "admin", key);
    },
  };

  /** The old bot can commit nothing more. Stopping it hands its jobs back, as lapsed heartbeats would. */
  async function restart() {
    game.bot.life.dead = true;
    void game.bot.stop();
    game.bot = await office.start();
  }

  const kinds = Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind));
  function nextMove(step: number) {
    const asking = weights.askForAll ? "askForAll" : "ask";
    const kind: keyof typeof WITH_LISTS = openCards().length < 2 ? asking : pick(kinds);
    return { kind, ...moves[kind](`r${step}`) };
  }

  /** A move that a crash left unanswered is made again, as a platform or a person would. */
  async function play({ act, counts }: Move, crashAt: CrashPoint | null) {
    const { life } = game.bot;
    life.crashAt = crashAt && { ...crashAt };
    const answer = await act(game.bot).catch((error) => (life.dead ? "lost" : Promise.reject(error)));
    if (answer !== "lost" && counts !== undefined) expect(answer.counted, answer.notice).toBe(counts);
    for (let tries = 0; tries < 5000 && !life.dead && (await office.busy()); tries++) await sleep(5);
    life.crashAt = null;
    const crashed = game.bot.life.dead;
    if (crashed) await restart();
    if (answer === "lost") await act(game.bot);
    await office.quiet();
    return crashed;
  }

  return Object.assign(game, { nextMove, play });
}

type Game = Awaited<ReturnType<typeof startGame>>;

/** The cards and the writes are exactly the model's. Only a write that was reported as unknown may be missing. */
async function compare({ office, model, ids, lists, listIds, bot }: Game, unknown: Set<string>) {
  const open = await office.openCards();
  for (const inquiry of open.filter(({ kind }) => kind === "unknown")) {
    unknown.add(inquiry.args.to);
    // Even where it did happen, this answer must not be enough to send it again.
    expect(await bot.decide(ADMIN, "notHappened", inquiry.id)).toMatchObject({ counted: true });
    await office.quiet();
  }
  const shown = open.filter(({ kind }) => kind === "approval");
  const cards = model.cards.filter((card) => model.isOpen(card));
  expect(
    shown.map(({ args, votes, terms }) => `${args.to} ${args.amount} ${votes.length}/${terms.quorum}`).sort(),
  ).toEqual(
    cards
      .map(({ request, votes, quorum }) => `${request.to} ${request.amount} ${votes.length}/${quorum}`)
      .sort(),
  );
  for (const card of cards) {
    const { id, listId } = shown.find(({ args }) => args.to === card.request.to);
    ids.set(card, id);
    listIds.set(card, listId);
  }
  for (const list of lists)
    expect(list.map((card) => listIds.get(card))).toEqual(
      list.map(() => listIds.get(list[0]!) ?? "one list"),
    );

  const ran = office.desk.calls().map(({ args, user }) => `${args.to} ${args.amount} ${user.id}`);
  const due = model.requests
    .filter(({ state }) => state === "sent")
    .filter(({ to }) => !unknown.has(to) || ran.some((line) => line.startsWith(`${to} `)));
  expect(ran.sort()).toEqual(due.map(({ to, amount, asker }) => `${to} ${amount} ${asker}`).sort());
}

test.for([
  { cards: "single cards", weights: WEIGHTS },
  { cards: "lists", weights: WITH_LISTS },
])(
  "whatever people, the config and crashes do to $cards, a write runs only with the votes for its final arguments, and once",
  async ({ weights }) => {
    const game = await startGame(SEED, weights);
    const { model, office, roll } = game;
    const sent = () => model.requests.filter(({ state }) => state === "sent").length;
    const unknown = new Set<string>();
    const story: string[] = [];
    let [crashes, sendings] = [0, 0];

    for (let step = 0; step < STEPS; step++) {
      const before = sent();
      const move = game.nextMove(step);
      const anywhere = roll(16) === 0 ? CRASH_POINTS[roll(6)]! : null;
      const crashAt = (sent() > before && CRASH_POINTS[sendings++]) || anywhere;
      story.push(`${move.label}${crashAt ? `, crashing ${crashAt.when} commit ${crashAt.commit}` : ""}`);
      try {
        if (await game.play(move, move.kind === "configure" ? null : crashAt)) crashes++;
        await compare(game, unknown);
      } catch (cause) {
        throw new Error(`With seed ${SEED}, the bot left the model after:\n${story.join("\n")}`, { cause });
      }
    }

    const record = await office.record();
    const count = (event: string, verdict?: string) =>
      record.filter((row) => row.event === event && row.details.verdict === verdict).length;
    expect(count("execution")).toBe(sent());
    const occurred = {
      writes: [office.desk.calls().length, 15],
      writesByQuorum: [
        model.requests.filter(({ state, card }) => state === "sent" && card?.votes[1]).length,
        3,
      ],
      editedWrites: [model.requests.filter(({ state, authors }) => state === "sent" && authors[1]).length, 3],
      listedWrites: [
        game.lists.flat().filter((card) => card.request.state === "sent" && card.request.card === card)
          .length,
        weights === WITH_LISTS ? 20 : 0,
      ],
      edits: [count("edit"), 8],
      denials: [count("verdict", "denied") + count("verdict", "withdrawn"), 2],
      expiries: [count("verdict", "expired"), 1],
      pauses: [count("pause"), 2],
      configs: [story.filter((line) => line.startsWith("the rules")).length, 3],
      lapsedVotes: [model.lapses, 3],
      crashes: [crashes, 10],
      unknownOutcomes: [unknown.size, 2],
    };
    for (const [what, [times, least]] of Object.entries(occurred))
      expect(times, what).toBeGreaterThanOrEqual(least!);
  },
);
