import { isDeepStrictEqual } from "node:util";
import type { User } from "../../channel-api/user.ts";
import { accountHolderOf } from "../../gate/holder.ts";
import { holdOn } from "../../gate/holds.ts";
import { findApprovers, judge } from "../../gate/judge.ts";
import {
  asJson,
  asText,
  copyJson,
  isJsonObject,
  isTooDeep,
  type JsonObject,
  TOO_DEEP,
} from "../../json/json.ts";
import { reasonOf } from "../../runtime/errors.ts";
import type { Plan } from "../../store/records/run.ts";
import type { Wait } from "../../store/records/wait.ts";
import { requestOf } from "../../store/request.ts";
import { planOfCall } from "../../store/runs.ts";
import { waitsOfCall } from "../../store/waits.ts";
import { visible } from "../../text/visible.ts";
import { DIALOGUE_WORDING } from "../../text/wording/dialogue.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import type { Wording } from "../../text/wording/wording.ts";
import { contextOf } from "../../tools/context.ts";
import type { Tool } from "../../tools/tool.ts";
import type { DecisionNeeds, Intent } from "../kind.ts";
import { replaying } from "./question-replay.ts";

/** Without `values` it asks for the form. A tool's questions were about the arguments as they are. */
export async function edit(
  needs: DecisionNeeds,
  wait: Wait,
  editor: User,
  values: Record<string, string> | undefined,
): Promise<Intent> {
  const plan = await planOfCall(needs.store.db, wait.callId);
  if (plan?.dialogue) return { kind: "refuse", why: DIALOGUE_WORDING[needs.words.language].cannotEdit };
  return values ? checkEdit(needs, wait, plan, editor, values) : editForm(needs, wait);
}

/** The arguments as fields, followed by those that the tool takes and the call left out. */
function editForm({ registry, words }: DecisionNeeds, { id, tool, args, requesterId }: Wait): Intent {
  const found = registry.viewFor(requesterId).lookUp(tool);
  const schema = found.kind === "found" ? found.tool.parameters : {};
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = namesOf(schema, args).map((name) => ({
    name,
    label: visible(name),
    value: asText(args[name]),
    optional: !required.includes(name),
  }));
  const { editIntro: intro, save: submit, cancel } = words.form;
  return {
    kind: "form",
    form: { approvalId: id, action: "edit", title: words.card.button.edit, intro, submit, cancel, fields },
    howToType: ([command = ""]) =>
      words.click.howToEdit(command, words.card.allOf(fields.map(({ label }) => label))),
  };
}

/**
 * Tries the new arguments against the schema and the policy, so that a bad edit leaves the card as it
 * is. The run checks them again, as it would any call, before it posts the new card.
 */
async function checkEdit(
  needs: DecisionNeeds,
  wait: Wait,
  plan: Plan | null | undefined,
  editor: User,
  values: Record<string, string>,
): Promise<Intent> {
  const { words, store, conceal } = needs;
  const { callId, requester } = wait;
  const registry = needs.registry.viewFor(await accountHolderOf(needs, requester));
  const badEdit = (why: string): Intent => ({ kind: "refuse", why: words.click.badEdit(why) });
  const found = await registry.find(wait.tool);
  if (found.kind === "signIn")
    return badEdit(SIGN_IN_WORDING[words.language].beforeEdit(requester.name, found.needed.service));
  if (found.kind !== "found" || !plan) return { kind: "refuse", why: words.card.toolGone(wait.tool) };
  const signal = AbortSignal.timeout(needs.limits.toolCall);
  const request = await requestOf(store.db, wait.runId);
  const room = request && needs.people.directoryOn(wait.channel)?.roomOf(request.address);
  const context = contextOf(words, { user: requester, message: "", room, callId, signal });

  const { tool } = found;
  const asked = await waitsOfCall(store.db, callId);
  const showing = { conceal, language: words.language };
  let args: JsonObject;
  try {
    // An editor who types "me" means themselves, unless the tool would take that for whose account to use.
    const user = registry.sourceOf(wait.tool)?.signIn ? requester : editor;
    const given = withValues(words, tool, wait.args, values);
    args = await replaying(asked, showing, (ask) => tool.check(given, { ...context, user, ask }));
    await replaying(asked, showing, async (ask) => tool.preview?.(copyJson(args), { ...context, ask }));
  } catch (error) {
    return badEdit(conceal(reasonOf(error)));
  }
  if (isDeepStrictEqual(copyJson(args), wait.args)) return { kind: "refuse", why: words.click.unchanged };

  const edited = { ...plan, args, editors: [...wait.editors, editor] };
  const judgement = await judge(needs, edited, requester);
  if (judgement.kind === "refuse") return badEdit(judgement.why);
  const held = plan.effect === "write" && (await holdOn(needs, store.db, requester.id, edited));
  if (held) return badEdit(held);
  const approvers =
    judgement.kind === "ask" && (await findApprovers(needs, judgement.terms, { ...edited, requester }));
  if (approvers && approvers.kind === "refuse") return badEdit(approvers.why);
  return { kind: "settle", verdict: "edited", editedArgs: args };
}

function withValues(
  words: Wording,
  tool: Tool,
  args: JsonObject,
  values: Record<string, string>,
): JsonObject {
  const names = namesOf(tool.parameters, args);
  const edited = new Map(Object.entries(args));
  for (const [typed, text] of Object.entries(values)) {
    const name = names.includes(typed)
      ? typed
      : names.find((each) => each.toLowerCase() === typed.toLowerCase());
    if (name === undefined) throw new Error(words.click.noSuchArgument(typed, words.card.allOf(names)));
    if (text === asText(args[name])) continue;
    const property = propertiesOf(tool.parameters)[name];
    const isText = typeof args[name] === "string" || (isJsonObject(property) && property.type === "string");
    if (text.trim() === "") edited.delete(name);
    else edited.set(name, isText ? text : asJson(text));
  }
  const result = Object.fromEntries(edited);
  if (isTooDeep(result)) throw new Error(TOO_DEEP);
  return result;
}

function propertiesOf({ properties }: JsonObject): JsonObject {
  return isJsonObject(properties) ? properties : {};
}

function namesOf(schema: JsonObject, args: JsonObject): string[] {
  return Object.keys({ ...args, ...propertiesOf(schema) });
}
