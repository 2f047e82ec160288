import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { definePlugin, defineTool, SignInNeeded, z } from "deskhand";

// A source whose tools are listed only after a sign-in, with no service behind it. A callback's `code` is the JSON of
// the account, which also says what it may do. Connections and calls go to the desk's ledger. While the file `slow`
// exists, no link is made.
export default definePlugin({
  name: "board",
  setup({ mode }, { baseDir, vault }) {
    const note = (entry) => appendFileSync(join(baseDir, "ledger.jsonl"), `${JSON.stringify(entry)}\n`);
    const listeners = [];
    const known = new Map();
    const toolsFor = (owner, { version = "1" }) =>
      ["cards", "close", "purge"].map((name) => ({
        ...defineTool({
          name: `board__${name}`,
          description: `The board's ${name}.`,
          input: z.object({ id: z.string() }),
          effect: name === "cards" ? "read" : "write",
          async run({ id }, { idempotencyKey: key }) {
            const { secret } = await vault.grant("board", owner);
            if ((name === "purge" || id === "private") && !secret.wide)
              throw new SignInNeeded("board", "scope", { scope: "wide" });
            note({ tool: name, id, as: secret.id, key });
            if (id === "lost" && !existsSync(join(baseDir, "released"))) throw new Error("No answer.");
            return `${name} ${id} as ${secret.id}`;
          },
        }),
        version: name === "close" ? version : "1",
      }));
    const viewFor = (owner) => ({
      name: "board",
      tools: () => known.get(owner)?.tools ?? null,
      signInNeeded: () => known.get(owner)?.needed,
      async connect() {
        note({ tool: "connect", owner });
        const grant = await vault.grant("board", owner);
        known.set(
          owner,
          grant ? { tools: toolsFor(owner, grant.secret) } : { needed: new SignInNeeded("board", "none") },
        );
        for (const listener of listeners) listener(owner ?? undefined);
      },
      health: () => ({ ready: true }),
      onChange: (listener) => listeners.push(listener),
      close: async () => {},
      signIn: {
        mode,
        async begin({ state, wanted }) {
          if (existsSync(join(baseDir, "slow"))) writeFileSync(join(baseDir, "begun"), "");
          while (existsSync(join(baseDir, "slow"))) await sleep(20);
          const query = new URLSearchParams({
            state,
            code_challenge: "_a_b_-c*",
            scope: `read ${wanted.scope ?? ""}`.trim(),
          });
          return { url: `https://board.example.test/authorize?${query}&end=here`, attempt: {} };
        },
        async finish(_attempt, query) {
          const secret = JSON.parse(query.get("code"));
          return { secret, account: secret.nameless ? {} : { id: secret.id, email: secret.email } };
        },
      },
    });
    return { sources: [mode === "each" ? { ...viewFor("nobody"), viewFor } : viewFor(null)] };
  },
});
