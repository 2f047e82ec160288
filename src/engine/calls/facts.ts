import type { CardLine } from "../../channel-api/card.ts";
import type { Policy } from "../../gate/policy/config.ts";
import { covers } from "../../gate/policy/rules.ts";
import { asText, copyJson } from "../../json/json.ts";
import { messageOf } from "../../runtime/errors.ts";
import { type Call, planOf } from "../../store/records/run.ts";
import type { Registry } from "../../tools/registry.ts";
import { dataOf } from "../../tools/tool.ts";
import { conceal } from "./outcomes.ts";
import type { ToolRunner } from "./runner.ts";

const LONGEST_FACT = 200;

type Needs = { runner: ToolRunner; registry: Registry };
type Configured = Policy["facts"][number];

/** What code looks up to stand beside the arguments. A look-up that fails says so on the card. */
export async function gatherFacts(
  needs: Needs,
  call: Call,
  configured: readonly Configured[],
): Promise<CardLine[]> {
  const relevant = configured.filter(({ tool }) => covers(tool, planOf(call).tool));
  const lines = await Promise.all([
    planOf(call).via?.notes ?? [],
    ownFacts(needs, call),
    ...relevant.map((entry) => fetchFacts(needs, call, entry)),
  ]);
  return lines.flat().map(({ label, value }) => {
    const shown = conceal(needs.runner.needs, value);
    return {
      label: conceal(needs.runner.needs, label),
      value: shown.length > LONGEST_FACT ? `${shown.slice(0, LONGEST_FACT).toWellFormed()}…` : shown,
    };
  });
}

async function ownFacts({ runner, registry }: Needs, call: Call): Promise<CardLine[]> {
  const { card } = runner.needs.words;
  const { tool: name, args } = planOf(call);
  const found = registry.lookUp(name);
  if (found.kind !== "found" || !found.tool.facts) return [];
  const { tool } = found;
  try {
    const facts = await runner.ask(tool, call, (context) => tool.facts?.(copyJson(args), context));
    return Object.entries(facts ?? {}).map(([label, value]) => ({ label, value: asText(value) }));
  } catch (error) {
    return [{ label: card.facts, value: card.factMissing(runner.failureOf(tool, error).why) }];
  }
}

function fetchFacts(needs: Needs, call: Call, entry: Configured): Promise<CardLine[]> {
  const { args } = planOf(call);
  const fetching = fetchResult(needs, call, entry);
  return Promise.all(
    Object.entries(entry.show).map(async ([label, expression]) => {
      try {
        return { label, value: asText(expression.evaluateAsJson({ args, result: await fetching })) };
      } catch (error) {
        needs.runner.signal.throwIfAborted();
        return { label, value: needs.runner.needs.words.card.factMissing(messageOf(error)) };
      }
    }),
  );
}

async function fetchResult({ runner, registry }: Needs, call: Call, entry: Configured): Promise<unknown> {
  const found = await registry.find(entry.from);
  if (found.kind === "signIn") throw found.needed;
  if (found.kind !== "found" || found.tool.effect !== "read")
    throw new Error(`${entry.from} is no known read-only tool`);
  const { args } = planOf(call);
  const values = Object.entries(entry.args).map(([name, expression]) => [
    name,
    expression.evaluateAsJson({ args }),
  ]);
  const outcome = await runner.read(call, found.tool, Object.fromEntries(values));
  if (outcome.kind !== "success") throw new Error(outcome.why);
  return dataOf(outcome.output);
}
