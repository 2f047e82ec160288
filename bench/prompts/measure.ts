import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { EvalCase } from "../../src/evals/cases.ts";
import type { Stage } from "../../src/evals/play.ts";
import { titleOf } from "../../src/evals/report.ts";
import { selectCases, type World } from "../../src/evals/select.ts";
import { startModel } from "../../test/support/model-stand-in.ts";
import { scratchFolder } from "../rig/exit.ts";
import { layOut, PrefixCache, tokensIn } from "./cache.ts";
import { moveClockTo } from "./clock.ts";
import { Player } from "./player.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Short enough for every message to come on one day. */
const BETWEEN_MESSAGES_MS = 2 * 60_000;

/** The last message of a case. Those before it are its history. */
export interface Measured {
  route: string;
  turns: number;
  prompt: number;
  /** Uncached tokens, when only this conversation's earlier requests are cached, and when all are. */
  cold: number;
  warm: number;
  fault?: string;
}

/** Plays this checkout's cases through the code and the skills of `checkout`, as its own `deskhand eval` would. */
export async function measure(checkout: string, toolCalling: string, skills: string[]): Promise<Measured[]> {
  const [{ loadConfig }, { logFor }, { withStage }, { play }] = await Promise.all(
    ["config/load", "app/log", "app/evals", "evals/play"].map(
      (name) => import(pathToFileURL(join(checkout, "dist", `${name}.js`)).href),
    ),
  );
  let player: Player;
  const model = await startModel((request) => player.turnFor(request));
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "deskhand.yaml"), JSON.stringify({ timezone: "UTC", model: { toolCalling } }));
  const config = await loadConfig({ cwd, demo: true, env: { ...model.env, DESKHAND_LOG_LEVEL: "error" } });
  moveClockTo(new Date().setUTCHours(8, 0, 0, 0));

  const measured: Measured[] = [];
  await withStage(config, logFor(config, "text"), null, async (stage: Stage, world: World) => {
    const besideOurs = world.skills.map((it) => ({ ...it, file: join(ROOT, "skills", it.name, "SKILL.md") }));
    const filter = { skills, tags: [], skipTags: ["held-out"] };
    const selection = await selectCases({ ...world, skills: besideOurs }, filter);
    // The demo has nowhere to send a report.
    const cases = selection.cases.filter(({ test }) =>
      test.calls.every(({ tool }) => tool !== "send_report"),
    );
    const watched: Stage = { ...stage, model: { reply: (request) => player.watch(request, stage.model) } };
    const warm = new PrefixCache();

    for (const [at, { test, user }] of cases.entries()) {
      player = new Player(test, world.skills);
      const first = model.requests.length;
      let firstOfLast = -1;
      const whole = toTheEnd(test, (isLast) => {
        moveClockTo(Date.now() + BETWEEN_MESSAGES_MS);
        player.hear(isLast);
        if (isLast) firstOfLast = model.requests.length - first;
      });
      const person = { id: test.as ? user.id : `${user.id}-${at}`, name: `Colleague ${at}` };
      const { misses, exchanges } = await play(watched, whole, person, AbortSignal.timeout(120_000));
      if (firstOfLast < 0) throw new Error("play no longer reads the messages with say.entries().");

      const cold = new PrefixCache();
      const requests = model.requests
        .slice(first)
        .map(layOut)
        .map((text) => ({ prompt: text.length, cold: cold.add(text), warm: warm.add(text) }))
        .slice(firstOfLast);
      const tokens = (key: keyof (typeof requests)[number]) =>
        tokensIn(requests.reduce((sum, it) => sum + it[key], 0));
      const { run } = exchanges.at(-1);
      const rejected = run.calls.filter(({ plan, outcome }) => !plan && outcome?.kind === "failure");
      const faults = [...misses, ...rejected.map(({ outcome }) => outcome), ...(run.end ? [] : ["no end"])];
      measured.push({
        ...{ route: test.route[0]!, turns: requests.length },
        ...{ prompt: tokens("prompt"), cold: tokens("cold"), warm: tokens("warm") },
        ...(faults.length > 0 && { fault: `${titleOf(test)} ${JSON.stringify(faults)}` }),
      });
    }
  });
  await model.close();
  if (model.violations.length > 0) throw new Error(model.violations.join("\n"));
  return measured;
}

/** The case with no claim on the answer's words, which announces each message just before it is sent. */
function toTheEnd(test: EvalCase, announce: (isLast: boolean) => void): EvalCase {
  function* entries() {
    for (const entry of test.say.entries()) {
      announce(entry[0] === test.say.length - 1);
      yield entry;
    }
  }
  // A case that forbids a phrase is never stopped early.
  const never = { tools: test.never.tools, says: ["a phrase that nobody says"] };
  return { ...test, say: Object.assign([...test.say], { entries }), says: [], never };
}
