import { spenderOf } from "../../gate/holder.ts";
import type { Model, ModelCall, ModelMessage, ModelReply, ToolSpec } from "../../model/model.ts";
import { topicOf } from "../../parts/for-model.ts";
import { contextOf } from "../../parts/part.ts";
import { AppError, hasCode } from "../../runtime/errors.ts";
import type { Limits } from "../../runtime/limits.ts";
import { troubleOf } from "../../runtime/source-status.ts";
import { isHandBack, type Run } from "../../store/records/run.ts";
import { inConversation } from "../../text/composer.ts";
import { withoutReceiptMarks, withoutReceiptMarksSoFar } from "../../text/receipt-marks.ts";
import type { Redact } from "../../text/secrets.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { ASK_USER, goesBy, USE_SKILL } from "../../tools/own-names.ts";
import type { Tool } from "../../tools/tool.ts";
import { owe } from "../content/owed.ts";
import { picturesFor } from "../content/pictures.ts";
import type { Shelf } from "../content/shelf.ts";
import type { RunDraft } from "../draft.ts";
import { declines, mayPreview, withoutDeclining } from "../follow-up.ts";
import { maySwitch } from "../next-step.ts";
import type { Offer } from "../offer.ts";
import type { SkillFinder } from "../prompt/catalogue.ts";
import { inLanguageOf, routingExamples, workedExamples } from "../prompt/examples.ts";
import { conversationFor } from "../prompt/history.ts";
import { openerSpec, openersOf, skillOpenedBy } from "../prompt/openers.ts";
import { createRelay } from "../prompt/relay.ts";
import { SECOND_THOUGHTS, slipIn } from "../prompt/second-thought.ts";
import { isToBeSorted, sortingFor } from "../prompt/sorting.ts";
import {
  closingMessages,
  ROUTING_TOOLS,
  routingSpecs,
  type Setting,
  systemMessages,
} from "../prompt/system.ts";
import { hasFixedSkill, isChoosingSkill } from "../unasked.ts";
import { beyondShown } from "./rest.ts";

/** What a request to the model is made from. */
export interface Asking {
  draft: RunDraft;
  offer: Offer;
  finder: SkillFinder;
  shelf: Shelf;
  history(): Promise<Run[]>;
  notes(): Promise<string | undefined>;
  words: Wording;
  limits: Limits;
  redact: Redact;
  signal: AbortSignal;
}

const WRITES_CALLS_AS_TEXT =
  "The model wrote a call as text, twice. Run `deskhand doctor`, which names the way of calling tools that suits it.";

const NO_SKILL: ModelReply = { content: "", calls: [], usage: { input: 0, output: 0 }, cutShort: false };

/** Models call a skill as if it were a tool. That can only mean choosing it, which acts on nothing. */
export function asMeant({ draft, offer }: Asking, call: ModelCall): ModelCall {
  const { name } = call;
  const isSkill = name !== draft.run.skill && offer.routable.some((skill) => skill.name === name);
  const isTool = offer.registry.all().some((tool) => goesBy(tool, name));
  return isSkill && !isTool ? { ...call, name: USE_SKILL, arguments: JSON.stringify({ name }) } : call;
}

async function specsOf(offer: Offer): Promise<ToolSpec[]> {
  const isPassing = (tool: Tool): boolean => offer.isBuiltIn(tool) && tool.name !== ASK_USER;
  return (await offer.tools()).map((tool) => (isPassing(tool) ? { ...tool, passing: true } : tool));
}

export async function askModel(needs: Asking, model: Model, last: boolean): Promise<ModelReply> {
  const { draft, offer, finder, words, limits, redact, signal } = needs;
  const { run } = draft;
  // The catalogue depends on servers' tools, but one that hangs must not hold up every answer.
  await Promise.race([offer.registry.listed(), offer.registry.patience]);
  const choosing = isChoosingSkill(run);
  const catalogue = hasFixedSkill(run) ? { skills: [] } : await finder.catalogueFor(topicOf(run));
  if (choosing && catalogue.skills.length === 0) return NO_SKILL;
  const { active } = offer;
  const handedBack = run.turns.some((turn) => isHandBack(run, turn));
  const tools: ToolSpec[] = last || choosing ? [] : await specsOf(offer);
  const setting: Setting = {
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
  };
  if (!last && maySwitch(run, limits)) tools.push(...routingSpecs(catalogue, active));
  const routing = tools.length > 0 && !active && !catalogue.shortlist;
  const mayOpen = routing && !choosing && maySwitch(run, limits);
  const openers = mayOpen ? openersOf(catalogue.skills, offer.registry.all()) : [];
  tools.push(...openers.map(openerSpec));
  const history = choosing ? [] : await needs.history();
  const shown = choosing ? { ...run, parts: [], earlier: [] } : run;
  const worked = active
    ? inLanguageOf(`${history.at(-1)?.text} ${run.text}`, workedExamples(active, tools))
    : [];
  const examples = routing ? routingExamples(catalogue.skills) : worked;
  const maySort =
    !catalogue.shortlist && isToBeSorted(run, active) && tools.some(({ name }) => name === USE_SKILL);
  const stored = choosing ? [] : await needs.shelf.list();
  const held = { stored, pictures: await picturesFor(shown, history, needs.shelf) };

  const send = async (budgetChars: number, aside: ModelMessage[]): Promise<ModelReply> => {
    const relay = createRelay((text) => {
      if (mayPreview(run, text)) draft.preview?.text(redact(withoutReceiptMarksSoFar(text)));
    });
    const reply = await model
      .reply({
        messages: [
          ...systemMessages(setting),
          ...conversationFor(shown, history, budgetChars, held, words.timezone),
          ...closingMessages(setting),
          ...aside,
        ],
        tools,
        examples,
        sorting:
          maySort && aside.length === 0 ? () => sortingFor(catalogue.skills, shown, history) : undefined,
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
    run.skill = skillOpenedBy(reply.calls, openers) ?? run.skill;
    if (declines(run, reply)) return { ...reply, content: "" };
    if (content !== "" || reply.calls.length > 0 || last) return { ...reply, content };
    if (reply.cutShort)
      throw new AppError("model_cut", "The model's reply was cut short. Raise model.maxTokens.");
    throw new AppError("model_empty", "The model's reply was empty.");
  };
  const sendPatiently = async (aside: ModelMessage[]): Promise<ModelReply> => {
    try {
      return await send(limits.historyChars, aside);
    } catch (error) {
      if (hasCode(error, "model_empty") || hasCode(error, "model_cut"))
        return send(limits.historyChars, aside);
      if (!hasCode(error, "model_overflow") || history.length + contextOf(run).length === 0) throw error;
      const reply = await send(0, aside);
      if (contextOf(run).length > 0) owe(run, { note: FILE_WORDING[words.language].overflowed });
      return reply;
    }
  };

  const first = await sendPatiently([]);
  const slip = slipIn(first, tools, run, history);
  if (!slip) return first;
  draft.log.warn({ slip }, "asking the model for the call that its answer lacks");
  const second = await sendPatiently([
    { role: "assistant", content: first.content, calls: [], vendor: first.vendor },
    { role: "user", content: SECOND_THOUGHTS[slip] },
  ]);
  const again = slipIn(second, tools, run, history);
  if (again === "call_as_text") throw new AppError("model_failed", WRITES_CALLS_AS_TEXT);
  return again ? { ...second, content: `${second.content}\n\n${words.fault.nothingDone}` } : second;
}
