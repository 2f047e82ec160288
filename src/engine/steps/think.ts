import type { Policy } from "../../gate/policy/config.ts";
import { metered } from "../../model/meter.ts";
import type { Model, ModelReply } from "../../model/model.ts";
import { AppError } from "../../runtime/errors.ts";
import { roundsUnder } from "../../skills/rounds.ts";
import type { Redact } from "../../text/secrets.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { MODEL_READS, markRead, owe } from "../content/owed.ts";
import { picturesFrom, picturesIn } from "../content/pictures.ts";
import { type Asking, askModel, asMeant } from "./ask-model.ts";
import { lastFinding } from "./finish.ts";

interface Needs extends Asking {
  model: Model | null;
  budgets: Policy["budgets"];
  conceal: Redact;
}

/** Asks the model for one turn. If it gives none, the run ends and says why. */
export async function think(needs: Needs, last: boolean): Promise<void> {
  const { draft, words, limits, conceal, signal } = needs;
  const { run } = draft;
  const began = Date.now();
  // A turn may take several requests, and they all count.
  const model = needs.model && metered(needs.model);
  let reply: ModelReply;
  try {
    if (!model) throw new AppError("model_failed", "The run needs a model, and none is configured any more.");
    reply = await draft.savingMeanwhile(() => askModel(needs, model, last));
  } catch (err) {
    if (model) await draft.spend(model.spent);
    // Trouble with the database is no failure of the run's, and its job comes back.
    if (signal.aborted || !(err instanceof AppError) || /^(job|database)_/.test(err.code)) throw err;
    draft.log.error({ err }, "the model gave no turn");
    const wrote = run.calls.some(({ write, outcome }) => write && outcome?.kind === "success");
    draft.say(
      words.join(
        explain(needs, err),
        wrote ? words.fault.changeStands(run.id) : words.fault.tryAgain(run.id, draft.instruction("/help")),
      ),
    );
    run.error = conceal(err.message);
    run.end = "failed";
    return;
  }

  markRead(run, MODEL_READS);
  if (reply.picturesUnseen && picturesIn(run).length + run.calls.flatMap(picturesFrom).length > 0)
    owe(run, { note: FILE_WORDING[words.language].picturesUnseen });
  const { content, vendor = null } = reply;
  const turn = {
    content,
    vendor,
    inputTokens: model.spent.input,
    outputTokens: model.spent.output,
    cachedTokens: model.spent.cached,
    ms: Date.now() - began,
  };
  if (last) {
    // Text beside a call announces that call, and is no answer.
    const answer = reply.calls.length === 0 ? content : "";
    draft.addTurn({ ...turn, author: "model", content: answer }, []);
    const rounds = roundsUnder(needs.offer.active, limits);
    const said = answer
      ? [answer, words.limit.rounds(rounds)]
      : [lastFinding(run), words.limit.handOff(rounds)];
    draft.say(said.filter(Boolean).join("\n\n"));
    run.end = "handed_off";
  } else {
    const note = reply.cutShort ? `\n\n${words.limit.cutShort}` : "";
    draft.addTurn(
      { ...turn, author: "model", content: content + note },
      reply.calls.map((call) => asMeant(needs, call)),
    );
  }
}

function explain({ words, limits, budgets }: Needs, { code }: AppError): string {
  const { per, person = 0, everyone = 0 } = budgets;
  if (code === "budget_person") return words.limit.budgetPerson(words.number(person), words.duration(per));
  if (code === "budget_everyone")
    return words.limit.budgetEveryone(words.number(everyone), words.duration(per));
  if (code === "model_silent") return words.fault.modelSilent(words.duration(limits.modelSilence));
  if (code === "model_slow") return words.fault.modelSlow(words.duration(limits.modelReply));
  if (code === "model_cut") return words.fault.modelCut;
  return code === "model_overflow" ? words.fault.modelOverflow : words.fault.modelFailed;
}
