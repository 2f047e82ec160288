import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { createVault } from "../../src/app/vault.ts";
import { disconnect, storeGrant } from "../../src/connections/grants.ts";
import { Keyring } from "../../src/connections/keyring.ts";
import { reseal } from "../../src/connections/upkeep.ts";
import { People } from "../../src/gate/people.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { createBackups } from "../../src/store/backup/dump.ts";
import { grants } from "../../src/store/connections/schema.ts";
import { restoreInto } from "../backup/sample.ts";
import { KEY, NEXT_KEY } from "../support/connections.ts";
import { openTestDatabase } from "../support/database.ts";
import { silentLog } from "../support/log.ts";

const MEI = { id: "slack:U1", name: "Mei" };

let database: Awaited<ReturnType<typeof openTestDatabase>>;
beforeAll(async () => {
  database = await openTestDatabase(inject("database"));
});
afterAll(() => database.close());

/** One replica's view of a service. */
function replica(service: string, keys = [KEY], db = database.db) {
  const revoke = vi.fn(async (_secret: object) => {});
  const needs: any = {
    store: { db },
    log: silentLog,
    people: new People({ people: { mei: [MEI.id, "dingtalk:u100"] } } as any, new Map()),
    signInSetup: {
      keyring: new Keyring(keys),
      revoking: new Set(),
      signIns: new Map([[service, { revoke }]]),
    },
  };
  const vault = createVault(() => needs);
  return {
    ...{ needs, vault, revoke },
    grant: (userId = MEI.id) => vault.grant(service, userId),
    async signIn(token: string, user = MEI) {
      const given = { secret: { token }, account: { id: user.id } };
      await db.transaction((tx) => storeGrant(needs, tx, { service, user, shared: false }, given, "code"));
      return (await vault.grant(service, user.id))!;
    },
    disconnect: () => disconnect(needs, { service, owner: MEI.id }, MEI),
  };
}

test("of many who renew at once, one asks the service and all get what it gave", async () => {
  const stale = await replica("racing").signIn("old");
  const renew = vi.fn(async () => {
    // The embedded database has one connection, so this would never return inside a transaction.
    await database.db.execute(sql`select 1`);
    await sleep(50);
    return { token: "new" };
  });
  const renewed = await Promise.all(
    Array.from({ length: 12 }, () => replica("racing").vault.renew(stale, renew)),
  );
  expect(renew).toHaveBeenCalledOnce();
  expect(renewed).toEqual(Array(12).fill({ ...stale, revision: 1, secret: { token: "new" } }));
});

test("a renewal that fails changes nothing, and one that is refused lapses the grant", async () => {
  const { vault, signIn, grant } = replica("failing");
  const stale = await signIn("old");
  await expect(vault.renew(stale, () => Promise.reject(new Error("down")))).rejects.toThrow("down");
  expect(await grant("dingtalk:u100")).toEqual(stale);
  expect(await vault.renew(stale, async () => null)).toMatchObject({ lapsed: true, secret: {} });
  expect(await database.db.$count(audit, sql`event = 'lapse' and details like '%failing%'`)).toBe(1);
});

test("new tokens outlast a blip of the database", async () => {
  const { vault, signIn } = replica("blinking");
  const renewed = await vault.renew(await signIn("old"), async () => {
    vi.spyOn(database.db, "transaction").mockRejectedValueOnce(new Error("blip"));
    return { token: "new" };
  });
  expect(renewed).toMatchObject({ revision: 1, secret: { token: "new" } });
});

test("the grant of a service that was renamed is deleted, and said not to be revoked", async () => {
  const { needs, signIn, disconnect } = replica("renamed");
  await signIn("old");
  needs.signInSetup.signIns.clear();
  expect([await disconnect(), await disconnect()]).toEqual(["notRevoked", null]);
});

test("a frozen holder's lock runs out, and what it hears late overwrites nothing", async () => {
  const { vault, signIn } = replica("frozen");
  const stale = await signIn("old");
  const renewed = await vault.renew(stale, async () => {
    await database.db.update(grants).set({ renewingUntil: sql`now()` }).where(sql`service = 'frozen'`);
    await vault.renew(stale, async () => ({ token: "successor" }));
    return null;
  });
  expect(renewed).toMatchObject({ lapsed: false, secret: { token: "successor" } });
});

test("a renewal brings back no grant that was disconnected or replaced meanwhile", async () => {
  const { vault, signIn, disconnect, grant, revoke } = replica("leaving");
  const replaced = await vault.renew(await signIn("first"), () =>
    signIn("second").then(() => ({ token: "late" })),
  );
  expect(replaced).toMatchObject({ secret: { token: "second" } });
  expect(await vault.renew(replaced!, () => disconnect().then(() => ({ token: "third" })))).toBeNull();
  expect(await grant()).toBeNull();
  await expect
    .poll(() => revoke.mock.calls.map(([secret]) => secret))
    .toEqual(expect.arrayContaining([{ token: "second" }, { token: "third" }]));
});

test("sign-ins that race leave a person one grant, which opens in no other row", async () => {
  const { signIn, grant } = replica("moving");
  await Promise.all([signIn("a"), signIn("b", { id: "dingtalk:u100", name: "Mei" }), signIn("c")]);
  expect(await database.db.$count(grants, sql`service = 'moving'`)).toBe(1);
  await database.db.update(grants).set({ owner: "slack:U2" }).where(sql`service = 'moving'`);
  expect(await grant("slack:U2")).toMatchObject({ lapsed: true, secret: {} });
});

test("replicas keep the first secret that one makes, and a wrong key destroys nothing", async () => {
  const kept = (keys: string[], id: number) =>
    replica("kept", keys).vault.secret("kept", "client", async () => ({ id }));
  const [first, ...rest] = await Promise.all([1, 2, 3].map((id) => kept([KEY], id)));
  expect(rest).toEqual([first, first]);
  const stale = await replica("kept").signIn("old");

  const wrong = replica("kept", [NEXT_KEY]);
  expect(await kept([NEXT_KEY], 4)).toEqual({ id: 4 });
  expect(await wrong.vault.renew(stale, async () => null)).toMatchObject({ lapsed: true, revision: 0 });
  await wrong.vault.deleteSecret("kept", "client");
  await expect(replica("kept", []).grant()).rejects.toThrow("DESKHAND_SECRET_KEY");

  await reseal(replica("kept", [NEXT_KEY, KEY]).needs);
  expect([await kept([NEXT_KEY], 5), await wrong.grant()]).toEqual([first, stale]);
});

test.runIf(inject("database") === "embedded")(
  "a backup holds a grant as ciphertext, and restores it whole",
  async () => {
    const stored = await replica("backed-up").signIn("a-token-to-keep");
    const folder = mkdtempSync(join(tmpdir(), "deskhand-"));
    const restored = await openTestDatabase();
    onTestFinished(() => restored.close().then(() => rmSync(folder, { recursive: true })));
    const file = join(folder, "backup.gz");
    await createBackups(database.db).write(file);
    expect(gunzipSync(readFileSync(file)).toString()).not.toMatch(/a-token-to-keep|connection_attempts/);
    await restoreInto(restored, file);
    expect(await replica("backed-up", [KEY], restored.db).grant()).toEqual(stored);
  },
);
