import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { SingleBar } from "cli-progress";
import { setupOf, withStage } from "../app/evals.ts";
import { compare, comparisonText } from "../evals/compare.ts";
import { reportingOutages } from "../evals/outage.ts";
import { type Attempt, play, type Stage } from "../evals/play.ts";
import { type Report, reportOn, reportText, skippedText, titleOf } from "../evals/report.ts";
import { digestOf, type Result } from "../evals/result.ts";
import { holdsResults, openResults } from "../evals/results-file.ts";
import { type Selection, type Skipped, selectCases } from "../evals/select.ts";
import { transcriptOf } from "../evals/transcript.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { inert } from "../terminal/render.ts";
import { mapStrings } from "../text/secrets.ts";
import { personIn } from "./as-person.ts";
import { loadContext } from "./context.ts";
import { type EvalFlags, numbersIn, runsIn } from "./eval-flags.ts";

export async function evaluate(skills: string[], flags: EvalFlags): Promise<void> {
  const { repeat, threshold } = numbersIn(flags);
  const { config: configured, log } = await loadContext({ demo: flags.demo });
  const filter = { skills, tags: flags.tag ?? [], skipTags: flags.skipTag ?? [] };
  const userId = personIn(flags, configured);
  // Both files are opened now, so that the second is not refused after hours.
  const runs = runsIn(flags, configured).map(({ config, out }) => {
    const setup = setupOf(config, userId);
    return { config, setup, file: out === undefined ? null : openResults(out, setup, flags.resume === true) };
  });
  const stop = stopOnSignals();
  const reports: Report[] = [];
  let record: ((text: string) => void) | undefined;

  for (const { config, setup, file } of runs) {
    stop.signal.throwIfAborted();
    await withStage(config, log, userId, async (stage, world) => {
      const { cases, written, skipped } = await selectCases(world, filter);
      if (cases.length === 0) throw nothingToRun(skipped, filter.tags.length + filter.skipTags.length > 0);
      const kept = file?.begin(digestOf(world.skills.map((skill) => ({ ...skill, file: "" }))), written);
      const { results, missing } = divide(cases, repeat, kept ?? []);
      const { model, toolCalling } = setup;
      record ??= openTranscripts(flags);
      if (runs.length > 1) {
        console.error(inert(`Playing on ${model} (${toolCalling}).`));
        record(`##### ${model} (${toolCalling})\n\n`);
      }
      if (results.length > 0)
        console.error(`Resuming, with ${results.length} done and ${missing.length} to play.`);
      try {
        for await (const [attempt, result] of playAll(stage, missing, stop)) {
          record(stage.redact(transcriptOf(attempt)));
          file?.add(result);
          results.push(result);
        }
      } finally {
        // What was measured before an outage or Ctrl-C is still worth having.
        if (results.length > 0) {
          const notRun = cases.length * repeat - results.length;
          const report = reportOn(results, { model, toolCalling, threshold, notRun, skipped });
          reports.push(mapStrings(report, stage.redact));
          if (notRun > 0 || reports.length === runs.length) print(reports, runs.length > 1, flags);
          if (notRun > 0 && file) console.error("To play the rest, run the same command with --resume.");
        }
      }
    });
  }
}

function stopOnSignals(): AbortController {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    // The second one exits at once. Dying of it would skip the cleaning up.
    process.on(signal, () =>
      stop.signal.aborted ? process.exit(1) : stop.abort(new AppError("interrupted", "Interrupted.")),
    );
  }
  return stop;
}

/** The kept results that count, under their cases' present lines and tags, and the attempts still to play. */
function divide(
  cases: Selection["cases"],
  repeat: number,
  kept: readonly Result[],
): { results: Result[]; missing: Selection["cases"] } {
  const results: Result[] = [];
  const missing = cases.flatMap((each) => {
    const done = kept.filter((result) => result.case.id === each.label.id).slice(0, repeat);
    results.push(...done.map((result) => ({ ...result, case: each.label })));
    return Array.from({ length: repeat - done.length }, () => each);
  });
  return { results, missing };
}

async function* playAll(
  stage: Stage,
  cases: Selection["cases"],
  stop: AbortController,
): AsyncGenerator<[Attempt, Result]> {
  const model = reportingOutages(stage.model, (error) =>
    stop.abort(new AppError(error.code, stage.conceal(error.message))),
  );
  const progress = startProgress(cases.length);
  try {
    for (const { test, label, user } of cases) {
      const attempt = await play({ ...stage, model }, test, user, stop.signal);
      const { passed, route, calls, misses, cost } = attempt;
      yield [attempt, mapStrings({ case: label, passed, route, calls, misses, cost }, stage.redact)];
      progress.add(attempt);
    }
  } finally {
    progress.stop();
  }
}

function print(reports: readonly Report[], isComparing: boolean, { json }: EvalFlags): void {
  const [a, b] = reports;
  const comparison = a && b ? compare(a, b) : null;
  const texts = [...reports.map(reportText), ...(comparison ? [comparisonText(comparison)] : [])];
  console.log(
    json ? JSON.stringify(isComparing ? { reports, comparison } : a, null, 2) : inert(texts.join("\n\n")),
  );
  if (reports.some(({ ok }) => !ok)) process.exitCode = 1;
}

function nothingToRun(skipped: readonly Skipped[], byTag: boolean): AppError {
  const remedy = byTag ? "Check --tag and --skip-tag." : "Write an evals.yaml beside a SKILL.md of your own.";
  return new AppError(
    "evals_invalid",
    [...skipped.map(skippedText), `No case can run. ${remedy}`].join("\n"),
  );
}

function openTranscripts({ transcripts: file, resume }: EvalFlags): (text: string) => void {
  if (file === undefined) return () => {};
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() && holdsResults(readFileSync(file, "utf8")))
      throw new Error("it holds a run's results");
    writeFileSync(file, "", { mode: 0o600, flag: resume ? "a" : "w" });
  } catch (error) {
    throw new AppError(
      "usage",
      `Cannot write ${file}: ${messageOf(error)}. Give --transcripts another path.`,
    );
  }
  return (text) => appendFileSync(file, inert(text));
}

function startProgress(total: number): { add(attempt: Attempt): void; stop(): void } {
  const format = "{bar} {value}/{total}, {failed} failed, {eta_formatted} left";
  const bar = process.stderr.isTTY ? new SingleBar({ format, clearOnComplete: true, etaBuffer: 50 }) : null;
  let [done, failed] = [0, 0];
  if (bar) bar.start(total, 0, { failed });
  return {
    add({ passed, test, cost }) {
      done++;
      if (!passed) failed++;
      if (bar) return bar.update(done, { failed });
      const mark = passed ? "pass" : "FAIL";
      console.error(inert(`[${done}/${total}] ${mark} ${titleOf(test)} (${cost.seconds.toFixed(1)} s)`));
    },
    stop: () => bar?.stop(),
  };
}
