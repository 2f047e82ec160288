import type { CardLine } from "../../channel-api/card.ts";
import type { JsonObject } from "../../json/json.ts";
import { findList } from "../../store/lists.ts";
import { type Call, type Failure, failure, isTyped, type Plan, type Run } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { clip } from "../../text/clip.ts";
import { plain } from "../../text/markdown.ts";
import { visible } from "../../text/visible.ts";
import { CORRECTION_WORDING } from "../../text/wording/corrections.ts";
import { WITHDRAW_CARD } from "../../tools/own-names.ts";
import type { Tool } from "../../tools/tool.ts";
import { withdrawCard } from "../../tools/withdraw-card.ts";
import { isRecalled, ownCards, stands } from "./own-cards.ts";
import { type Recalling, recall } from "./recall.ts";

/** `earlier` and `later` are the conversation's other unfinished runs. */
type Needs = Recalling & { earlier: readonly Run[]; later: readonly Run[]; history(): Promise<Run[]> };

const MOST_NAMED = 3;
const SUMMARY_WIDTH = 80;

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
      const late = await recall(this.needs, tx, [first, ...more], replace ? "replaced" : "recalled");
      // After a plain withdrawal the model has its say only if the message asks for more.
      draft.update(call, { plan: { ...plan, final: !replace } });
      if (late.length > 0) {
        const why = `It is too late: ${late.map(({ code, verdict }) => `${code} was ${verdict}`).join(", ")}.`;
        const hint = "The person has been told. Propose no change in this request.";
        return draft.settle(call, { ...failure("too_late", why, hint), told: true });
      }
      const text = `Withdrawn: ${codesOf([first, ...more])}. The person has been told.${replace ? " Make the corrected call now, unless you just have." : ""}`;
      draft.settle(call, { kind: "success", output: { text, markdown: "", rest: true } });
    });
  }

  /** Why a change may not be proposed or made yet. `offered` are the tools that the model has. */
  async obstacleTo(call: Call, plan: Plan, offered: readonly Tool[]): Promise<Failure | undefined> {
    const { run } = this.needs.draft;
    const isOperators = offered.some((tool) => tool !== withdrawCard && isNamedAsOurs(tool));
    if (isOperators || plan.editors) return undefined;
    const withdrawals = run.calls.filter(({ request }) => request.name === WITHDRAW_CARD);
    const failed = withdrawals.filter(({ outcome }) => outcome?.kind !== "success");
    const lastTurn = withdrawals.at(-1)?.turn;
    const standing = (await this.#cards()).filter(stands);
    const notProposed = "This was not proposed, since the card that it corrects was not withdrawn.";
    if (failed.some((each) => codeOf(each) === "too_late"))
      return {
        ...failure("too_late", notProposed, "The person has been told. Do not try it again."),
        told: true,
      };
    if (failed.some(({ turn }) => turn === lastTurn && (turn === call.turn || standing.length > 0)))
      return failure("refused", notProposed, `See why ${WITHDRAW_CARD} failed, and correct that first.`);

    const twins = standing.filter(({ tool }) => tool === plan.tool);
    const hasSaidWhich =
      (await this.#cards()).some((card) => isRecalled(card) && card.tool === plan.tool) ||
      run.calls.some(
        (other) =>
          other.turn < call.turn && codeOf(other) === "overlap" && other.request.name === call.request.name,
      );
    if (twins.length === 0 || hasSaidWhich || !offered.includes(withdrawCard)) return undefined;
    return failure(
      "overlap",
      `Not proposed yet. This person has already asked for ${plan.tool} here: ${this.#naming(twins)}.`,
      `If this corrects that, call ${WITHDRAW_CARD} with its code and replace: true, and make this call again. Only if they want both, make this call again by itself.`,
    );
  }

  /** For a new card: the cards that it replaces, and those for the same tool that it does not. */
  async factsFor({ tool }: Plan): Promise<CardLine[]> {
    const { card } = CORRECTION_WORDING[this.needs.words.language];
    const hasWithdrawn = this.needs.draft.run.calls.some(({ plan }) => plan?.tool === WITHDRAW_CARD);
    const replaced = (await this.#cards()).filter(({ verdict }) => hasWithdrawn && verdict === "replaced");
    const lines: [string, Wait[]][] = [
      [card.replaces, replaced],
      [card.besides, await this.#besides(tool)],
    ];
    return lines.flatMap(([label, cards]) => (cards.length > 0 ? { label, value: this.#naming(cards) } : []));
  }

  /** A write that a rule allows has no card to say so. Once for each tool is enough. */
  async tellOfOthers(call: Call, { tool, summary }: Plan): Promise<void> {
    const { draft, words } = this.needs;
    const others = await this.#besides(tool);
    const isFirst = !draft.run.calls.some((other) => other !== call && other.plan?.tool === tool);
    if (others.length === 0 || !isFirst) return;
    const named = plain(visible(this.#naming(others)));
    draft.say(CORRECTION_WORDING[words.language].besides(plain(visible(summary)), named));
  }

  async #cards(): Promise<Wait[]> {
    const { draft, earlier, history } = this.needs;
    // `earlier` also holds what a fresh start has put out of the history.
    return ownCards(draft.run, draft.run.workflow?.direct ? [] : [...(await history()), ...earlier]);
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

  #naming(cards: readonly Wait[]): string {
    const { more } = CORRECTION_WORDING[this.needs.words.language].card;
    const named = cards
      .slice(0, MOST_NAMED)
      .map(({ code, summary }) => `${code} (${clip(summary, SUMMARY_WIDTH)})`);
    return [...named, ...(cards.length > MOST_NAMED ? [more(cards.length - MOST_NAMED)] : [])].join(", ");
  }
}

function isNamedAsOurs({ name }: Tool): boolean {
  return name === WITHDRAW_CARD || name.endsWith(`__${WITHDRAW_CARD}`);
}

function codeOf({ outcome }: Call): string | undefined {
  return outcome?.kind === "failure" ? outcome.code : undefined;
}

function codesOf(cards: readonly Wait[]): string {
  return cards.map(({ code }) => code).join(", ");
}
