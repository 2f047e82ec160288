import type { CardLine } from "../../channel-api/card.ts";
import type { JsonObject } from "../../json/json.ts";
import { findList } from "../../store/lists.ts";
import { type Call, type Failure, failure, isTyped, type Plan, type Run } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { type Correcting, corrects, isBareValue } from "../../text/intent.ts";
import { plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import { goesBy, WITHDRAW_CARD } from "../../tools/own-names.ts";
import type { Tool } from "../../tools/tool.ts";
import { withdrawCard } from "../../tools/withdraw-card.ts";
import { isWithdrawn, ownCards, ownRuns, stands, withItsAskers } from "./own-cards.ts";
import { figuresChanged, isSameThing } from "./same-thing.ts";
import { fateOf, type Withdrawing, withdraw } from "./withdraw.ts";

/** `earlier` and `later` are the conversation's other unfinished runs. */
type Needs = Withdrawing & { earlier: readonly Run[]; later: readonly Run[]; history(): Promise<Run[]> };

const MOST_NAMED = 3;
const SUMMARY_WIDTH = 80;
const NOT_PROPOSED = "This was not proposed, since the card that it corrects was not withdrawn.";
const TOO_LATE: Failure = {
  ...failure("too_late", NOT_PROPOSED, "The person has been told. Propose no change in this request."),
  told: true,
};

/**
 * Keeps a corrected request from standing beside the one that it corrects. `nextStep` checks a turn's withdrawals
 * first, and each is committed with its call's outcome. So what may follow is read from the run's rows alone.
 */
export class Corrections {
  constructor(private readonly needs: Needs) {}

  async tools(): Promise<Tool[]> {
    const { run } = this.needs.draft;
    // A file or a forward that came with no words of the person's own can withdraw nothing.
    const mayCorrect = !run.workflow && isTyped(run) && run.text.trim() !== "";
    return mayCorrect && (await this.#cards()).length > 0 ? [withdrawCard] : [];
  }

  async withdraw(call: Call, plan: Plan): Promise<void> {
    const { draft } = this.needs;
    const [first, ...more] = await this.#named(plan.args);
    if (!first) {
      const hint = `Theirs are: ${codesOf(await this.#cards())}. No change is proposed until a withdrawal succeeds.`;
      return draft.settle(
        call,
        failure("bad_arguments", "This person has no such card in this conversation.", hint),
      );
    }
    const { replace } = plan.args;
    await draft.commitDeciding(async (tx) => {
      const late = await withdraw(this.needs, tx, [first, ...more], replace ? "replaced" : "recalled");
      // After a plain withdrawal the model has its say only if the message asks for more.
      draft.update(call, { plan: { ...plan, final: !replace } });
      if (late.length > 0) {
        const why = `It is too late: ${late.map((card) => `${card.code} was ${fateOf(card)}`).join(", ")}.`;
        return draft.settle(call, { ...TOO_LATE, why });
      }
      const text = `Withdrawn: ${codesOf([first, ...more])}. The person has been told.${replace ? " Make the corrected call now, unless you just have." : ""}`;
      draft.settle(call, { kind: "success", output: { text, markdown: "", rest: true } });
    });
  }

  /**
   * Why a change may not be proposed or made yet. If it surely corrects one card that the model has left waiting,
   * that card is replaced first. `offered` are the tools that the model has.
   */
  async obstacleTo(call: Call, plan: Plan, offered: readonly Tool[]): Promise<Failure | undefined> {
    const { draft } = this.needs;
    const { run } = draft;
    const isOperators = offered.some((tool) => tool !== withdrawCard && goesBy(tool, WITHDRAW_CARD));
    if (isOperators || plan.editors) return undefined;
    const withdrawals = run.calls.filter(({ request }) => request.name === WITHDRAW_CARD);
    const failed = withdrawals.filter(({ outcome }) => outcome?.kind !== "success");
    const lastTurn = withdrawals.at(-1)?.turn;
    const standing = (await this.#cards()).filter(stands);
    if (run.calls.some((each) => codeOf(each) === "too_late")) return TOO_LATE;
    if (failed.some(({ turn }) => turn === lastTurn && (turn === call.turn || standing.length > 0)))
      return failure("refused", NOT_PROPOSED, `See why ${WITHDRAW_CARD} failed, and correct that first.`);

    // The model has not said which it means. The person's own words may have.
    const [twin, ...more] = standing.filter(({ tool }) => tool === plan.tool);
    const hasSaidWhich =
      (await this.#withdrawn()).length > 0 ||
      run.calls.some((other) => other.turn < call.turn && codeOf(other) === "overlap");
    if (!twin || hasSaidWhich || !offered.includes(withdrawCard)) return undefined;
    const correcting = await this.#correcting([twin, ...more].flatMap((card) => figuresChanged(card, plan)));
    if (correcting === "no") return undefined;
    const isInHistory = (await this.needs.history()).some(({ id }) => id === twin.runId);
    if (correcting === "surely" && more.length === 0 && isInHistory && isSameThing(twin, plan)) {
      return draft.commitDeciding(async (tx) => {
        if ((await withdraw(this.needs, tx, [twin], "replaced")).length === 0) return undefined;
        // In this commit, or after a crash the person would be told twice.
        draft.settle(call, TOO_LATE);
        return TOO_LATE;
      });
    }
    return failure(
      "overlap",
      `Not proposed yet. This person has already asked for ${plan.tool} here: ${this.#naming([twin, ...more], withSummary)}.`,
      `If this corrects that, call ${WITHDRAW_CARD} with its code and replace: true, and make this call again. Only if they want both, make this call again by itself.`,
    );
  }

  /**
   * For a new card: the cards that it replaces, and those for the same tool that it does not. Only their codes are
   * given, since its approvers may have no right to see them.
   */
  async factsFor({ tool }: Plan): Promise<CardLine[]> {
    const { card } = CORRECTION_WORDING[this.needs.words.language];
    const replaced = (await this.#withdrawn()).filter(({ verdict }) => verdict === "replaced");
    const others = await this.#besides(tool);
    return [
      ...(replaced.length > 0 ? [{ label: card.replaces, value: this.#naming(replaced) }] : []),
      ...(others.length > 0 ? [{ label: card.besides, value: card.bothRun(this.#naming(others)) }] : []),
    ];
  }

  /** A write that a rule allows has no card to say so. Once for each tool is enough. */
  async tellOfOthers(call: Call, { tool, summary }: Plan): Promise<void> {
    const { draft, words } = this.needs;
    const others = await this.#besides(tool);
    const isFirst = !draft.run.calls.some((other) => other !== call && other.plan?.tool === tool);
    if (others.length === 0 || !isFirst) return;
    const named = plain(visible(this.#naming(others, withSummary)));
    draft.say(CORRECTION_WORDING[words.language].besides(plain(visible(summary)), named));
  }

  async #past(): Promise<Run[]> {
    const { draft, earlier, history } = this.needs;
    // `earlier` also holds what a fresh start has put out of the history.
    return draft.run.workflow?.direct ? [] : ownRuns(draft.run, [...(await history()), ...earlier]);
  }

  async #cards(): Promise<Wait[]> {
    return ownCards(this.needs.draft.run, await this.#past());
  }

  /** A reply to a question goes on with the request that asked it, and so with that request's correction. */
  async #correcting(figures: readonly number[]): Promise<Correcting> {
    const request = withItsAskers(this.needs.draft.run, await this.#past());
    const said = request.map(({ text }) => corrects(text, figures));
    // A longer reply may be a new request.
    const lastSaid = request.findIndex(({ text }, at) => said[at] !== "no" || !isBareValue(text));
    if (said[lastSaid] === "surely") return "surely";
    return said.some((each) => each !== "no") ? "perhaps" : "no";
  }

  /** What this request has withdrawn, before any question or since. */
  async #withdrawn(): Promise<Wait[]> {
    const past = await this.#past();
    const ids = withItsAskers(this.needs.draft.run, past).flatMap(({ endedWaits }) => endedWaits);
    const waits = past.flatMap(({ calls }) => calls).flatMap((call) => call.waits);
    return waits.filter((wait) => ids.includes(wait.id) && isWithdrawn(wait));
  }

  async #besides(tool: string): Promise<Wait[]> {
    const cards = [...(await this.#cards()), ...ownCards(this.needs.draft.run, this.needs.later)];
    return cards.filter((card) => card.tool === tool && stands(card));
  }

  /** Only ever the asker's own, whatever code is given. */
  async #named({ code, wholeList }: JsonObject): Promise<Wait[]> {
    const cards = await this.#cards();
    const named = cards.find((card) => card.code === code);
    if (named)
      return wholeList && named.listId ? cards.filter(({ runId }) => runId === named.runId) : [named];
    const list = await findList(this.needs.store.db, { code: String(code) });
    return cards.filter((card) => list?.waits.some(({ id }) => id === card.id));
  }

  #naming(cards: readonly Wait[], name = ({ code }: Wait): string => code): string {
    const { more } = CORRECTION_WORDING[this.needs.words.language].card;
    const named = cards.slice(0, MOST_NAMED).map(name);
    return [...named, ...(cards.length > MOST_NAMED ? [more(cards.length - MOST_NAMED)] : [])].join(", ");
  }
}

function codeOf({ outcome }: Call): string | undefined {
  return outcome?.kind === "failure" ? outcome.code : undefined;
}

function withSummary({ code, summary }: Wait): string {
  return `${code} (${clip(summary, SUMMARY_WIDTH)})`;
}

function codesOf(cards: readonly Wait[]): string {
  return cards.map(({ code }) => code).join(", ");
}
