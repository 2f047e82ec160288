import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { definePlugin, defineTool, SignInNeeded, z } from "deskhand";

// Sources whose tools are listed only after a sign-in, with no service behind them. The options give each one's mode.
// A callback's `code` is the JSON of the account, which also says what it may do. Connections and calls go to the
// desk's ledger, and revoked tokens to `revoked.txt`. While the file `slow-STEP` exists, that step of a sign-in waits,
// and `began-STEP` says that it does. While `down` exists, the services are down.
export default definePlugin({
  name: "services",
  accounts: (modes) => Object.keys(modes),
  setup: (modes, host) => ({
    sources: Object.entries(modes).map(([service, mode]) => sourceOf(service, mode, host)),
    tools: [
      defineTool({
        name: "whoami",
        description: "A local tool that never has the account which it needs.",
        input: z.object({}),
        effect: "read",
        run: () => Promise.reject(new SignInNeeded(Object.keys(modes)[0], "none")),
      }),
    ],
  }),
});

function sourceOf(service, mode, { baseDir, vault }) {
  const has = (file) => existsSync(join(baseDir, file));
  const note = (entry) => appendFileSync(join(baseDir, "ledger.jsonl"), `${JSON.stringify(entry)}\n`);
  async function dawdle(step) {
    if (has(`slow-${step}`)) writeFileSync(join(baseDir, `began-${step}`), "");
    while (has(`slow-${step}`)) await sleep(20);
  }
  const signIn = {
    mode,
    async begin({ state, wanted }) {
      await dawdle("begin");
      const scope = `read ${wanted.scope ?? ""}`.trim();
      const query = new URLSearchParams({ state, code_challenge: "_a_b_-c*", scope });
      const url = `https://${service}.example.test/authorize?${query}&end=here`;
      return { url, attempt: { verifier: "verifier-of-the-attempt" } };
    },
    async finish({ verifier }, query) {
      await dawdle("finish");
      const code = query.get("code");
      if (verifier !== "verifier-of-the-attempt" || !code.startsWith("{"))
        throw new Error(`<b>${code}</b> is no code.`);
      const { id, name, email, ...rights } = JSON.parse(code);
      const secret = { id, token: `token-of-${id}`, ...rights };
      return { secret, account: rights.nameless ? {} : { id, name, email }, scope: "read write" };
    },
    async revoke({ token }) {
      if (has("down")) throw new Error("It is down.");
      appendFileSync(join(baseDir, "revoked.txt"), `${token}\n`);
    },
  };
  const toolsFor = (owner, { version = "1" }) =>
    ["cards", "close", "purge"].map((name) => ({
      ...defineTool({
        name: `${service}__${name}`,
        description: `The ${service}'s ${name}.`,
        input: z.object({ id: z.string() }),
        effect: name === "cards" ? "read" : "write",
        async run({ id }, { idempotencyKey: key }) {
          const { secret } = await vault.grant(service, owner);
          if ((name === "purge" || id === "private") && !secret.wide)
            throw new SignInNeeded(service, "scope", { scope: "wide" });
          note({ tool: name, id, as: secret.id, key });
          if (id === "lost" && !has("released")) throw new Error("No answer.");
          return `${name} ${id} as ${secret.id}`;
        },
      }),
      version: name === "close" ? version : "1",
    }));
  const listeners = [];
  const known = new Map();
  const viewFor = (owner) => ({
    name: service,
    signIn,
    tools: () => known.get(owner)?.tools ?? null,
    signInNeeded: () => known.get(owner)?.needed,
    async connect() {
      note({ tool: "connect", owner });
      const grant = await vault.grant(service, owner).catch(() => null);
      known.set(
        owner,
        grant ? { tools: toolsFor(owner, grant.secret) } : { needed: new SignInNeeded(service, "none") },
      );
      for (const listener of listeners) listener(owner ?? undefined);
    },
    health: () => ({ ready: !has("down") }),
    onChange: (listener) => listeners.push(listener),
    close: async () => {},
  });
  return mode === "each" ? { ...viewFor("nobody"), viewFor } : viewFor(null);
}
