import { appendFileSync, writeFileSync } from "node:fs";
import { SingleBar } from "cli-progress";
import { withStage } from "../app/evals.ts";
import { reportingOutages } from "../evals/outage.ts";
import { type Attempt, play } from "../evals/play.ts";
import { reportOn, reportText, skippedText, titleOf } from "../evals/report.ts";
import { type Skipped, selectCases } from "../evals/select.ts";
import { transcriptOf } from "../evals/transcript.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { inert } from "../terminal/render.ts";
import { type AsPersonFlags, personIn } from "./as-person.ts";
import { loadContext } from "./context.ts";

interface Flags extends AsPersonFlags {
  repeat: string;
  threshold: string;
  tag?: string[];
  skipTag?: string[];
  json?: boolean;
  transcripts?: string;
}

export async function evaluate(skills: string[], flags: Flags): Promise<void> {
  const { repeat, threshold } = numbersIn(flags);
  const { config, log } = await loadContext({ demo: flags.demo });
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    // The second one exits at once. Dying of it would skip the cleaning up.
    process.on(signal, () =>
      stop.signal.aborted ? process.exit(1) : stop.abort(new AppError("interrupted", "Interrupted.")),
    );
  }

  await withStage(config, log, personIn(flags, config), async (built, world) => {
    const filter = { skills, tags: flags.tag ?? [], skipTags: flags.skipTag ?? [] };
    const { cases, skipped } = await selectCases(world, filter);
    if (cases.length === 0) throw nothingToRun(skipped, filter.tags.length + filter.skipTags.length > 0);
    const record = openTranscripts(flags.transcripts);
    const model = reportingOutages(built.model, (error) =>
      stop.abort(new AppError(error.code, built.conceal(error.message))),
    );
    const planned = cases.flatMap((it) => Array.from({ length: repeat }, () => it));
    const progress = startProgress(planned.length);
    const attempts: Attempt[] = [];
    try {
      for (const { test, user } of planned) {
        const attempt = await play({ ...built, model }, test, user, stop.signal);
        attempts.push(attempt);
        record(built.redact(transcriptOf(attempt)));
        progress.add(attempt);
      }
    } finally {
      progress.stop();
      // What was measured before an outage or Ctrl-C is still worth having.
      if (attempts.length > 0) {
        const notRun = planned.length - attempts.length;
        const report = reportOn(attempts, { model: config.model?.name ?? "", threshold, notRun, skipped });
        console.log(built.redact(flags.json ? JSON.stringify(report, null, 2) : inert(reportText(report))));
        if (!report.ok) process.exitCode = 1;
      }
    }
  });
}

function numbersIn(flags: Flags): { repeat: number; threshold: number } {
  if (!/^[1-9]\d{0,2}$/.test(flags.repeat))
    throw new AppError("usage", "--repeat takes a whole number from 1 to 999, such as 3.");
  if (!/^(0|0?\.\d+|1(\.0+)?)$/.test(flags.threshold))
    throw new AppError("usage", "--threshold takes a share from 0 to 1, such as 0.9.");
  return { repeat: Number(flags.repeat), threshold: Number(flags.threshold) };
}

function nothingToRun(skipped: readonly Skipped[], byTag: boolean): AppError {
  const remedy = byTag ? "Check --tag and --skip-tag." : "Write an evals.yaml beside a SKILL.md of your own.";
  return new AppError(
    "evals_invalid",
    [...skipped.map(skippedText), `No case can run. ${remedy}`].join("\n"),
  );
}

function openTranscripts(file: string | undefined): (text: string) => void {
  if (file === undefined) return () => {};
  try {
    writeFileSync(file, "", { mode: 0o600 });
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
    add({ passed, test, ms }) {
      done++;
      if (!passed) failed++;
      if (bar) return bar.update(done, { failed });
      const mark = passed ? "pass" : "FAIL";
      console.error(inert(`[${done}/${total}] ${mark} ${titleOf(test)} (${(ms / 1000).toFixed(1)} s)`));
    },
    stop: () => bar?.stop(),
  };
}
