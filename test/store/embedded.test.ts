import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openEmbedded } from "../../src/store/embedded.ts";
import { conversations } from "../../src/store/schema.ts";
import { prepareDataDir } from "../support/database.ts";
import { silentLog } from "../support/log.ts";

test("the embedded database admits one process, and syncs each commit", async () => {
  const folder = mkdtempSync(join(tmpdir(), "deskhand-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await prepareDataDir(folder);
  const database = (await openEmbedded(folder, silentLog))!;
  expect(await openEmbedded(folder, silentLog)).toBeNull();

  const fsync = vi.spyOn((database.db as any).$client.Module.NODEFS.stream_ops, "fsync");
  for (const thread of "abcde")
    await database.db.insert(conversations).values({ channel: "c", thread, address: {} });
  expect(fsync.mock.calls.filter(([stream]: any) => stream.nfd !== undefined).length).toBeGreaterThanOrEqual(
    5,
  );

  await database.close();
  const reopened = (await openEmbedded(folder, silentLog))!;
  expect(await reopened.db.$count(conversations)).toBe(5);
  await reopened.close();
});
