import { spenderOf } from "../../gate/holder.ts";
import type { Policy } from "../../gate/policy/config.ts";
import type { Model, ModelCall, ModelReply, ToolSpec } from "../../model/model.ts";
import { topicOf } from "../../parts/for-model.ts";
import { contextOf } from "../../parts/part.ts";
import { AppError, hasCode } from "../../runtime/errors.ts";
import type { Limits } from "../../runtime/limits.ts";
import { troubleOf } from "../../runtime/source-status.ts";
import { roundsUnder } from "../../skills/rounds.ts";
import { isHandBack, type Run } from "../../store/records/run.ts";
import { inConversation } from "../../text/composer.ts";
import { withoutReceiptMarks, withoutReceiptMarksSoFar } from "../../text/receipt-marks.ts";
import type { Redact } from "../../text/secrets.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { goesBy, USE_SKILL } from "../../tools/own-names.ts";
import { MODEL_READS, markRead, owe } from "../content/owed.ts";
import { picturesFor, picturesFrom, picturesIn } from "../content/pictures.ts";
import type { Shelf } from "../content/shelf.ts";
import type { RunDraft } from "../draft.ts";
import { declines, mayPreview, withoutDeclining } from "../follow-up.ts";
import { maySwitch } from "../next-step.ts";
import type { Offer } from "../offer.ts";
import type { SkillFinder } from "../prompt/catalogue.ts";
import { routingExamples } from "../prompt/examples.ts";
import { conversationFor } from "../prompt/history.ts";
import { createRelay } from "../prompt/relay.ts";
import { ROUTING_TOOLS, routingSpecs, systemMessages } from "../prompt/system.ts";
import { hasFixedSkill, isChoosingSkill } from "../unasked.ts";
import { beyondShown } from "./rest.ts";

interface Needs {
  draft: RunDraft;
  model: Model | null;
  offer: Offer;
  finder: SkillFinder;
  shelf: Shelf;
  history(): Promise<Run[]>;
  notes(): Promise<string | undefined>;
  words: Wording;
  limits: Limits;
  budgets: Policy["budgets"];
  redact: Redact;
  conceal: Redact;
  signal: AbortSignal;
}

const NO_SKILL: ModelReply = { content: "", calls: [], usage: { input: 0, output: 0 }, cutShort: false };

/** Asks the model for one turn. If it gives none, the run ends and says why. */
export async function think(needs: Needs, last: boolean): Promise<void> {
  const { draft, model, words, limits, conceal, signal } = needs;
  const { run } = draft;
  const began = Date.now();
  let reply: ModelReply;
  try {
    if (!model) throw new AppError("model_failed", "The run needs a model, and none is configured any more.");
    reply = await draft.savingMeanwhile(() => ask(needs, model, last));
  } catch (err) {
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
  const { content, usage, vendor = null } = reply;
  const turn = {
    content,
    vendor,
    inputTokens: usage.input,
    outputTokens: usage.output,
    ms: Date.now() - began,
  };
  if (last) {
    // Text beside a call announces that call, and is no answer.
    const answer = reply.calls.length === 0 ? content : "";
    draft.addTurn({ ...turn, author: "model", content: answer }, []);
    const rounds = roundsUnder(needs.offer.active, limits);
    draft.say(answer ? `${answer}\n\n${words.limit.rounds(rounds)}` : words.limit.handOff(rounds));
    run.end = "handed_off";
  } else {
    const note = reply.cutShort ? `\n\n${words.limit.cutShort}` : "";
    draft.addTurn(
      { ...turn, author: "model", content: content + note },
      reply.calls.map((call) => asMeant(needs, call)),
    );
  }
}

/** Models call a skill as if it were a tool. That can only mean choosing it, which acts on nothing. */
function asMeant({ draft, offer }: Needs, call: ModelCall): ModelCall {
  const { name } = call;
  const isSkill = name !== draft.run.skill && offer.routable.some((skill) => skill.name === name);
  const isTool = offer.registry.all().some((tool) => goesBy(tool, name));
  return isSkill && !isTool ? { ...call, name: USE_SKILL, arguments: JSON.stringify({ name }) } : call;
}

async function ask(needs: Needs, model: Model, last: boolean): Promise<ModelReply> {
  const { draft, offer, finder, words, limits, redact, signal } = needs;
  const { run } = draft;
  // The catalogue depends on servers' tools, but one that hangs must not hold up every answer.
  await Promise.race([offer.registry.listed(), offer.registry.patience]);
  const choosing = isChoosingSkill(run);
  const catalogue = hasFixedSkill(run) ? { skills: [] } : await finder.catalogueFor(topicOf(run));
  if (choosing && catalogue.skills.length === 0) return NO_SKILL;
  const { active } = offer;
  const handedBack = run.turns.some((turn) => isHandBack(run, turn));
  const tools: ToolSpec[] = last || choosing ? [] : await offer.tools();
  const system = systemMessages({
    catalogue,
    active,
    user: run.user,
    timezone: words.timezone,
    composer: inConversation(draft.composer),
    notes: choosing ? undefined : await needs.notes(),
    choosing,
    last,
    handedBack,
    down: offer.down.map((server) => `${server.name} ${troubleOf(server)}`),
  });
  if (!last && maySwitch(run, limits)) tools.push(...routingSpecs(catalogue));
  const routing = tools.length > 0 && !active && !catalogue.shortlist;
  const examples = routing ? routingExamples(catalogue.skills) : [];
  const history = choosing ? [] : await needs.history();
  const shown = choosing ? { ...run, parts: [], earlier: [] } : run;
  const stored = choosing ? [] : await needs.shelf.list();
  const held = { stored, pictures: await picturesFor(shown, history, needs.shelf) };

  const send = async (budgetChars: number): Promise<ModelReply> => {
    const relay = createRelay((text) => {
      if (mayPreview(run, text)) draft.preview?.text(redact(withoutReceiptMarksSoFar(text)));
    });
    const reply = await model
      .reply({
        messages: [...system, ...conversationFor(shown, history, budgetChars, held, words.timezone)],
        tools,
        examples,
        signal,
        userId: spenderOf(run.user),
        // It may turn out to have nothing to say.
        onText: handedBack ? undefined : relay.update,
      })
      .finally(relay.end);
    if (choosing) {
      const calls = reply.calls.map((call) => asMeant(needs, call));
      const picks = calls.filter(({ name }) => ROUTING_TOOLS.some((tool) => tool.name === name));
      return { ...reply, content: "", cutShort: false, calls: picks };
    }
    const content = withoutDeclining(withoutReceiptMarks(reply.content));
    if (handedBack) return beyondShown(run, { ...reply, content });
    if (declines(run, reply)) return { ...reply, content: "" };
    if (content !== "" || reply.calls.length > 0 || last) return { ...reply, content };
    if (reply.cutShort)
      throw new AppError("model_cut", "The model's reply was cut short. Raise model.maxTokens.");
    throw new AppError("model_empty", "The model's reply was empty.");
  };
  try {
    return await send(limits.historyChars);
  } catch (error) {
    if (hasCode(error, "model_empty") || hasCode(error, "model_cut")) return send(limits.historyChars);
    if (!hasCode(error, "model_overflow") || history.length + contextOf(run).length === 0) throw error;
    const reply = await send(0);
    if (contextOf(run).length > 0) owe(run, { note: FILE_WORDING[words.language].overflowed });
    return reply;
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
