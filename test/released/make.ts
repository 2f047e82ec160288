// Has a released commit make its fixtures: see "Released formats" in docs/backup.md.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createPostgres, POSTGRES_URL } from "../support/database.ts";
import { ROOT } from "../support/desk.ts";
import { buildEmbedded, describeEmbedded } from "./databases.ts";
import { faultyModel, playScenes } from "./scenes.ts";
import { type Build, configKeysOf, setStage } from "./stage.ts";

const SCHEDULE_IN_MS = 30_000;
/** pg-boss describes the machine in `instance`. */
const DUMP_FLAGS = ["--inserts", "--no-owner", "--no-privileges", "--exclude-table-data=pgboss.instance"];

export type Recording = Awaited<ReturnType<typeof record>>["recording"];

const output = (program: string, args: string[], cwd = ROOT) =>
  execFileSync(program, args, { cwd, maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "inherit"] });

async function build(commit: string, root: string): Promise<Build> {
  execFileSync("tar", ["-x", "-C", root], { input: output("git", ["archive", commit]) });
  const read = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
  const { packages } = read(root, "package-lock.json");
  for (const name of Object.keys(packages[""].dependencies)) {
    const { version } = packages[`node_modules/${name}`];
    if (version !== read(ROOT, "node_modules", name, "package.json").version)
      throw new Error(`${commit} was released with ${name} ${version}. Install that version first.`);
  }
  symlinkSync(realpathSync(join(ROOT, "node_modules")), join(root, "node_modules"));
  output("npm", ["run", "build"], root);
  return { root, launch: (await import(join(root, "test/support/binary.ts"))).launch };
}

async function record(commit: string, release: Build, fixture: string, databaseUrl: string) {
  const stage = await setStage(fixture, release, faultyModel);
  try {
    const { slack, dingtalk, env, dir } = stage;
    // Slack's ids are times, and those of the tests must come after them whatever the clock says.
    let sequence = 0;
    slack.workspace.nextTs = () => `1750000000.${String(++sequence).padStart(6, "0")}`;
    const due = new Date(Math.floor(Date.now() / 1000) * 1000 + SCHEDULE_IN_MS);
    const cron = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
    Object.assign(env, { DATABASE_URL: databaseUrl, DAILY: cron, FAULTS: "1" });
    await stage.serve();
    const played = await playScenes(stage);
    await stage.kill("SIGKILL");
    const madeAt = Date.now();

    const dump = output("pg_dump", [...DUMP_FLAGS, databaseUrl])
      .toString()
      .replace(/^\\(un)?restrict .*\n/gm, ""); // Only psql knows these.
    await stage.command("backup", "backup.gz");
    const backup = readFileSync(join(dir, "backup.gz"));

    // The recipe must give the folder that the release itself makes.
    delete env.DATABASE_URL;
    await stage.command("restore", "backup.gz");
    await buildEmbedded(join(dir, "rebuilt"), dump);
    const embedded = await describeEmbedded(join(dir, ".deskhand"));
    expect(await describeEmbedded(join(dir, "rebuilt"))).toEqual(embedded);

    const recording = {
      ...{ commit, madeAt, schedule: { cron, firedAt: due.getTime() }, embeddedVersion: embedded.version },
      exports: Object.keys(await import(join(release.root, "dist/index.js"))),
      configKeys: configKeysOf(release.root),
      ledger: stage.ledger(),
      ...played,
      slackMessages: slack.workspace.stored,
      slackModals: Object.fromEntries(slack.workspace.modals),
      dingtalkCards: [...dingtalk.organisation.cards.values()].map((card) => ({ ...card, guids: [] })),
    };
    const all = [dump, gunzipSync(backup), JSON.stringify(recording)].join();
    for (const path of [dir, release.root, ROOT, `${homedir()}/`])
      expect(all.includes(path), path).toBe(false);
    return { recording, dump, backup };
  } finally {
    await stage.close();
  }
}

/** One message, card or call to a line. */
function toLines(value: any, depth = 2): string {
  if (depth === 0 || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  if (isList && typeof value[0] === "string") return JSON.stringify(value);
  const lines = Object.entries(value).map(
    ([key, each]) => `${isList ? "" : `${JSON.stringify(key)}: `}${toLines(each, depth - 1)}`,
  );
  return `${isList ? "[" : "{"}\n${lines.join(",\n")}\n${isList ? "]" : "}"}`;
}

test("a release makes its fixtures", async () => {
  const { COMMIT: commit, FORMAT: format } = process.env;
  if (!commit || !format || !POSTGRES_URL) throw new Error("Set COMMIT, FORMAT and TEST_DATABASE_URL.");
  const folder = join(ROOT, "test/released", format);
  const scratch = mkdtempSync(join(tmpdir(), "deskhand-release-"));
  const postgres = await createPostgres({ empty: true });
  onTestFinished(async () => {
    await postgres.drop();
    rmSync(scratch, { recursive: true });
  });
  const { recording, dump, backup } = await record(
    commit,
    await build(commit, scratch),
    folder,
    postgres.url,
  );
  writeFileSync(join(folder, "backup.gz"), backup);
  writeFileSync(join(folder, "dump.sql.gz"), gzipSync(dump, { level: 9 }));
  writeFileSync(join(folder, "recording.json"), `${toLines(recording)}\n`);
});
