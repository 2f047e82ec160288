import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { openWorkspace } from "../../src/app/workspace.ts";
import { loadConfig } from "../../src/config/load.ts";
import { ticketChanges } from "../../src/plugins/tickets/schema.ts";
import { ageHeartbeats, launch, urlIn } from "../support/binary.ts";
import { strictModel, strictSlack, watching } from "../support/bot.ts";
import { POSTGRES_URL } from "../support/database.ts";
import { silentLog } from "../support/log.ts";
import { assigningModel, deskWithTickets } from "../support/main-story.ts";

const MOST_STARTS = 100;
const LONG = { timeout: 400_000, interval: 50 };
const hook = new URL("../support/crash.mjs", import.meta.url).href;

// Dying just before a commit is the other half: the platform has the message, and the store does not know.
const AFTER = { transport: "socket", when: "after" } as const;
const BEFORE = { transport: "http", when: "before" } as const;
// Where there are two databases, each takes one.
const cases = inject("database") === "postgres" ? [AFTER] : POSTGRES_URL ? [BEFORE] : [AFTER, BEFORE];

// Some seventy process starts take minutes, so the quick suite leaves them to CI.
test.skipIf(!process.env.TEST_CRASHES).for(cases)(
  "$transport: the main story, with a crash $when each commit (needs TEST_CRASHES=1)",
  { timeout: 900_000 },
  async ({ transport, when }) => {
    const slack = await strictSlack(transport, Array(200).fill(500));
    const { matching } = watching(slack);
    const desk = await deskWithTickets();
    desk.write("crashes", "");
    const crashLog = join(desk.dir, "crashes");
    const env = {
      ...slack.env,
      ...(await strictModel(assigningModel)).env,
      CRASH_WHEN: when,
      CRASH_LOG: crashLog,
    };

    let server = launch(desk, ["serve"], { env, nodeArgs: ["--import", hook] });
    let stopping = false;
    const supervising = (async () => {
      for (let starts = 1; starts < MOST_STARTS; starts++) {
        await server.exited;
        if (stopping) return;
        await ageHeartbeats(desk);
        server = launch(desk, ["serve"], { env, nodeArgs: ["--import", hook] });
        if (stopping) await server.kill();
      }
    })();
    const stop = async () => {
      stopping = true;
      await server.kill();
      await supervising;
    };
    onTestFinished(stop);
    const follow = setInterval(
      () => slack.deliverTo(urlIn(server.output.stderr) ?? "http://127.0.0.1:1"),
      20,
    );
    onTestFinished(() => clearInterval(follow));

    /** Slack retries neither commands nor clicks, so a person who sees an error tries again. */
    const untilAcknowledged = (act: () => Promise<{ acked: boolean }>) =>
      vi.waitUntil(async () => (await act()).acked, { ...LONG, interval: 500 });
    const shown = (text: string) =>
      vi.waitFor(() => {
        const found = matching(text).find(({ streaming }) => !streaming);
        if (found) return found;
        throw new Error(`No "${text}" in ${JSON.stringify(slack.messages().map((each) => each.text))}`);
      }, LONG);

    const nextReady = () =>
      vi.waitUntil(async () => {
        const asked = server;
        const url = urlIn(asked.output.stderr) ?? "";
        return (await fetch(`${url}/readyz`).catch(() => null))?.ok && { url, exited: asked.exited };
      }, LONG);

    // A process may store the command and then die of another commit, so its repeats must not make new runs.
    const askForReport = () => slack.command("U1", "/weekly-report", { triggerId: "1.2.report" });
    if (when === "before") {
      await nextReady();
      await untilAcknowledged(askForReport);
    }
    // A command that was committed is answered, even though its acknowledgement was lost.
    // It is repeated only if its process died of another commit first.
    while (when === "after" && !readFileSync(crashLog, "utf8").includes('with "opened"')) {
      const { url, exited } = await nextReady();
      slack.deliverTo(url);
      await askForReport();
      await exited;
    }
    await shown("Done this week");
    await vi.waitUntil(() => slack.messages().some(({ picture }) => picture), LONG);

    expect(await slack.mention("U1", "give T20250615001 to me")).toMatchObject({ acked: true });
    const card = await shown("Approval needed");
    await untilAcknowledged(() => slack.click("U1", card, "Approve"));
    await shown("It is yours.");
    // Messages leave in order, so once this is answered nothing earlier can still be repeated.
    await slack.mention("U1", "/help", card);
    await shown("Commands");
    await stop();

    expect(
      slack
        .messages()
        .map(({ text, streaming, picture }) => (streaming ? "streaming" : (picture?.caption ?? text))),
    ).toEqual([
      expect.stringContaining("Done this week"),
      "Tickets opened and closed, by day",
      expect.stringContaining("Approved by"),
      expect.stringContaining("Result: Assigned"),
      "It is yours.",
      expect.stringContaining("Commands"),
    ]);
    expect(readFileSync(crashLog, "utf8").split("\n").length).toBeGreaterThan(15);
    const workspace = await openWorkspace(
      await loadConfig({ cwd: desk.dir, env: { ...desk.env } }),
      silentLog,
    );
    if (workspace.kind !== "own") throw new Error("The server is still running.");
    onTestFinished(workspace.database.close);
    expect(await workspace.database.db.select().from(ticketChanges)).toHaveLength(1);
  },
);
