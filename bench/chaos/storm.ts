import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startDatabaseProxy } from "../../test/support/database-proxy.ts";
import {
  type ChatRequest,
  chunk,
  fails,
  raw,
  startModel,
  type Turn,
} from "../../test/support/model-stand-in.ts";
import { type Postgres, startPostgres } from "../rig/postgres.ts";
import type { Progress } from "../rig/progress.ts";
import type { Random } from "../rig/random.ts";
import { nextTurn, orderIn } from "../rig/script.ts";
import { Fleet, OVER_HTTP, REPLICAS, type Signal } from "./fleet.ts";
import { type Ledger, startLedger, type Write } from "./ledger.ts";
import { openDingTalk, openSlack, type Platform } from "./platforms.ts";
import { reminderTurn } from "./reminder.ts";

/** How long a replica that is due for a signal is given to get inside a write. */
const AMBUSH_MS = 2000;
/** How long new connections go unanswered too, in every other silence. */
const BLACKOUT_MS = 8000;
/** Lets work get under way again before the next blow. */
const BREATH_MS = 3000;

export const BLOWS = ["kill", "freeze", "terminate", "roll", "unplug", "crash", "silence"] as const;

interface Hostage {
  order?: string;
  replica?: string;
  takenOver?: Promise<unknown>;
}

/** Three replicas, all that they talk to, and the faults that befall them. */
export class Storm {
  readonly tally: Record<string, number> = {};
  readonly takeoversMs: number[] = [];
  /** The same, after SIGTERM. */
  readonly handoversMs: number[] = [];
  /** From when the database could be reached again until a new message got to the model, with every replica ready. */
  readonly recoveriesMs: number[] = [];
  /** The replicas that called themselves ready while they could not reach the database. */
  readonly falselyReady: string[] = [];
  /** What should have followed a blow, and had not when everything stalled. */
  readonly neverCame: string[] = [];
  fleet!: Fleet;
  ledger!: Ledger;
  slack!: Awaited<ReturnType<typeof openSlack>>;
  platforms!: Platform[];
  #model!: Awaited<ReturnType<typeof startModel>>;
  #postgres!: Postgres;
  #proxy!: Awaited<ReturnType<typeof startDatabaseProxy>>;
  readonly #events = new EventEmitter();
  readonly #seenOrders = new Set<string>();
  #hostage: Hostage | undefined;
  #ambush: { replica: string; signal: Signal } | undefined;
  #probes = 0;

  constructor(
    private readonly random: Random,
    private readonly progress: Progress,
  ) {}

  /** `triggers` is asked for once the platforms are there. */
  async start(root: string, triggers: () => object): Promise<void> {
    let turn = 0;
    this.slack = await openSlack(() =>
      turn++ % REPLICAS.length === 0 ? this.fleet.get(OVER_HTTP).url : undefined,
    );
    this.platforms = [this.slack, await openDingTalk()];
    this.#model = await startModel((request) => this.#think(request));
    this.ledger = await startLedger((write) => this.#answersWrite(write));
    this.#postgres = await startPostgres();
    this.#proxy = await startDatabaseProxy(await this.#postgres.createDatabase());
    const env = Object.assign({}, ...[...this.platforms, this.#model].map((each) => each.env));
    this.fleet = new Fleet({ ...env, DATABASE_URL: this.#proxy.url }, this.ledger, root, triggers());
    await Promise.all(REPLICAS.map((name) => this.fleet.launch(name)));
  }

  get violations(): string[] {
    return [...this.platforms, this.#model].flatMap(({ violations }) => violations);
  }

  /** The small faults that come with an order. */
  drizzle(order: string, platform: Platform): void {
    const pick = this.random(order, "call");
    if (this.#chance(0.15, `${platform.name} responses dropped`, order)) platform.dropResponse(pick);
    if (this.#chance(0.1, `${platform.name} rate limits`, order)) platform.rateLimit(pick);
  }

  /** Each round has one blow of each kind, in an order that the seed gives. */
  async strike(blow: number, kinds: readonly (typeof BLOWS)[number][]): Promise<void> {
    const round = Math.floor(blow / kinds.length);
    const order = kinds.toSorted((a, b) => this.random(round, a) - this.random(round, b));
    await this[order[blow % kinds.length]!](round);
  }

  /** Every open connection to the database stays open and carries nothing, as after a failover. */
  async silence(round: number): Promise<void> {
    const newToo = round % 2 === 1;
    this.#count(newToo ? "Database blackouts" : "Database silences");
    this.#proxy.silence({ newToo });
    if (newToo) {
      const [ready] = await Promise.all([this.fleet.ready(), sleep(BLACKOUT_MS)]);
      this.falselyReady.push(...ready);
      this.#proxy.admit();
    }
    const began = performance.now();
    await this.#expect(
      "readiness after a silence",
      async () => (await this.fleet.ready()).length === REPLICAS.length,
    );
    const order = await this.#probe();
    await this.#expect("a run after a silence", () => this.#seenOrders.has(order));
    this.recoveriesMs.push(performance.now() - began);
    await sleep(BREATH_MS);
  }

  async crash(): Promise<void> {
    this.#count("Database crashes");
    await this.#postgres.crash();
    await sleep(BREATH_MS);
  }

  /** The platforms cut every socket, or in every other round ask for new ones. */
  async unplug(round: number): Promise<void> {
    const politely = round % 2 === 1;
    this.#count(politely ? "Socket renewals" : "Socket cuts");
    for (const platform of this.platforms) platform.unplug(politely);
    await sleep(1000);
    const wanted = { Slack: REPLICAS.length - 1, DingTalk: REPLICAS.length };
    await this.#expect("new sockets", () =>
      this.platforms.every(({ name, sockets }) => sockets() >= wanted[name]),
    );
  }

  kill(): Promise<void> {
    return this.#replace("SIGKILL", "Replicas killed", this.takeoversMs);
  }

  terminate(): Promise<void> {
    return this.#replace("SIGTERM", "Replicas sent SIGTERM", this.handoversMs);
  }

  /** As a deployment does: each in turn gets SIGTERM, and the next waits until its successor is ready. */
  async roll(): Promise<void> {
    this.#count("Rolling restarts");
    for (const name of REPLICAS) await this.#restart(name, "SIGTERM");
  }

  async freeze(): Promise<void> {
    const name = await this.#takeHostage();
    if (!name) return;
    this.#count("Replicas frozen");
    const { child } = this.fleet.get(name);
    await sleep(500 * this.random("freeze", this.takeoversMs.length));
    child.kill("SIGSTOP");
    await this.#timeTakeover(this.takeoversMs);
    // It wakes after others have done its work, and believes that the work is still its own.
    await sleep(BREATH_MS);
    child.kill("SIGCONT");
  }

  /** Signals a replica that holds a run, from inside a write of its own if one comes soon. */
  async #replace(signal: Signal, fault: string, timesMs: number[]): Promise<void> {
    const replica = await this.#takeHostage();
    if (!replica) return;
    this.#count(fault);
    this.#ambush = { replica, signal };
    await Promise.race([once(this.#events, "ambushed"), sleep(AMBUSH_MS)]);
    this.#ambush = undefined;
    // A successor that is up before the takeover may be the one to take over.
    await Promise.all([this.#timeTakeover(timesMs), this.#restart(replica, signal)]);
  }

  async #restart(name: string, signal: Signal): Promise<void> {
    if (!(await this.progress.waitFor(this.fleet.stop(name, signal)))) {
      this.neverCame.push(`the exit of ${name}`);
      await this.fleet.stop(name, "SIGKILL");
    }
    await this.fleet.launch(name);
  }

  /**
   * Leaves a run's first model request unanswered, so that it is plain from outside when the run moves.
   * A later one may come from a thawed replica, about a run that others have finished.
   */
  async #takeHostage(): Promise<string | undefined> {
    const hostage: Hostage = {};
    this.#hostage = hostage;
    await Promise.race([once(this.#events, "held"), sleep(1000)]);
    if (!hostage.replica) await this.#probe();
    await this.#expect("a run to hold", () => hostage.replica !== undefined);
    if (!hostage.replica) this.#hostage = undefined;
    return hostage.replica;
  }

  async #timeTakeover(timesMs: number[]): Promise<void> {
    const began = performance.now();
    const { order, takenOver } = this.#hostage!;
    if (await this.progress.waitFor(takenOver!)) timesMs.push(performance.now() - began);
    else this.neverCame.push(`the takeover of ${order}`);
    this.#hostage = undefined;
  }

  /** Sends a look-up of the storm's own, until it is acknowledged. */
  async #probe(): Promise<string> {
    const order = `A0${this.#probes++}`;
    const { acked, redeliver } = await this.slack.open(order, `check ${order}`);
    if (!acked) await this.#expect(`the acknowledgement of ${order}`, redeliver);
    return order;
  }

  async #expect(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
    if (!(await this.progress.until(holds, 200))) this.neverCame.push(what);
  }

  async #think(request: ChatRequest): Promise<Turn> {
    for (const record of [this.#model.requests, this.#model.headers]) record.length = 0;
    const order = orderIn(request);
    // A trigger chooses its skill before it sees the payload.
    if (!order) return nextTurn(request);
    const hostage = this.#hostage;
    const first = !this.#seenOrders.has(order);
    this.#seenOrders.add(order);
    if (first && hostage && !hostage.order) {
      Object.assign(hostage, { order, replica: request.model, takenOver: once(this.#events, "taken over") });
      this.#events.emit("held");
      await hostage.takenOver;
    } else if (hostage?.order === order) this.#events.emit("taken over");
    else if (first) {
      if (this.#chance(0.1, "Model rate limits", order))
        return fails(429, "Slow down", { "retry-after": "1" });
      if (this.#chance(0.05, "Model replies cut", order))
        return raw([chunk({ content: "Let me" })], { end: "drop" });
    }
    return reminderTurn(request) ?? nextTurn(request);
  }

  #answersWrite({ order, replica, idempotent, earlier }: Write): boolean {
    if (earlier === 0) this.progress.mark();
    if (replica === this.#ambush?.replica) {
      const { signal } = this.#ambush;
      void this.fleet.stop(replica, signal);
      this.#events.emit("ambushed");
      if (signal === "SIGKILL") return false;
    }
    // The idempotent write loses more, so that some are sent again, and a few lose every answer.
    return !this.#chance(idempotent ? 0.25 : 0.07, "Shop responses dropped", order, earlier);
  }

  #chance(odds: number, fault: string, ...labels: (string | number)[]): boolean {
    const happens = this.random(...labels, fault) < odds;
    if (happens) this.#count(fault);
    return happens;
  }

  #count(fault: string): void {
    this.tally[fault] = (this.tally[fault] ?? 0) + 1;
  }
}
