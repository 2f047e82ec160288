import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { dataTables } from "../../src/store/backup/catalogue.ts";
import { clientsNamed } from "../api/callers.ts";
import { startBot } from "./bot.ts";

export const KEY = "first-key-0123456789abcdef0123456789";
export const NEXT_KEY = "second-key-0123456789abcdef0123456789";

/** A bot whose people each sign in to `crm`, and whose admins, Priya and `client:boss`, sign in to `wiki` for all. */
export async function startWithSignIns({ config, ...options }: Parameters<typeof startBot>[0] = {}) {
  const bot = await startBot({
    env: { DESKHAND_SECRET_KEY: KEY },
    ...options,
    files: {
      "services.mjs": `export { default } from ${JSON.stringify(new URL("sign-in-services.mjs", import.meta.url).href)};`,
      ...options.files,
    },
    config: {
      plugins: [{ module: "./services.mjs", options: { crm: "each", wiki: "shared" } }],
      clients: clientsNamed("boss", "clerk"),
      roles: { admin: ["slack:U4", "client:boss"] },
      ...config,
    },
  });
  /** Where the service sends the browser once this account has signed in, or with this query. */
  const addressFor = (link: string, account: object, query: object = { code: JSON.stringify(account) }) => {
    const state = new URL(link).searchParams.get("state")!;
    return `${bot.app.url}/oauth/callback?${new URLSearchParams({ ...query, state })}`;
  };
  const revocations = join(bot.desk.dir, "revoked.txt");
  return Object.assign(bot, {
    addressFor,
    async visit(...signIn: Parameters<typeof addressFor>) {
      const response = await fetch(addressFor(...signIn));
      const page = await response.text();
      return {
        status: response.status,
        headers: response.headers,
        page,
        code: /id="code">([^<]+)/.exec(page)?.[1],
      };
    },
    revoked: () => (existsSync(revocations) ? readFileSync(revocations, "utf8").trim().split("\n") : []),
    /** Holds the services' next `begin` or `finish` back, from `act` until the function that this gives is called. */
    async stall(step: "begin" | "finish", act: () => Promise<unknown>) {
      bot.desk.write(`slow-${step}`, "");
      await act();
      await expect.poll(() => existsSync(join(bot.desk.dir, `began-${step}`))).toBe(true);
      return () => rmSync(join(bot.desk.dir, `slow-${step}`));
    },
    async backUp() {
      const file = join(bot.desk.dir, `backup-${Date.now()}`);
      await bot.app.operations.backups.write(file);
      return { file, text: gunzipSync(readFileSync(file)).toString() };
    },
    /** Every row of every table, and the log. */
    async everythingKept() {
      const names = [...(await dataTables(bot.app.db)).map(({ name }) => name), "connection_attempts"];
      const tables = await Promise.all(
        names.map((name) => bot.app.db.execute(sql`table ${sql.identifier(name)}`)),
      );
      return JSON.stringify([tables.map(({ rows }) => rows), bot.logs]);
    },
  });
}
