import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { definePlugin } from "deskhand";

// Sources that sign people in, with no service behind them: a callback's `code` is the JSON of the account that
// signed in. `revoked.txt` lists the tokens that were revoked.
export default definePlugin({
  name: "crm",
  accounts: (modes) => Object.keys(modes),
  setup: (modes, { baseDir }) => ({
    sources: Object.entries(modes).map(([name, mode]) => ({
      name,
      tools: () => [],
      connect: async () => {},
      health: () => ({ ready: true }),
      onChange() {},
      close: async () => {},
      signIn: {
        mode,
        begin: async ({ state, redirectUrl }) => ({
          url: `https://crm.example.test/authorize?${new URLSearchParams({ state, redirect_uri: redirectUrl })}`,
          attempt: { verifier: "verifier-of-the-attempt" },
        }),
        async finish({ verifier }, query) {
          const code = query.get("code");
          if (verifier !== "verifier-of-the-attempt" || !code.startsWith("{"))
            throw new Error(`<b>${code}</b> is no code.`);
          const account = JSON.parse(code);
          return { secret: { token: `token-of-${account.id}` }, account, scope: "read write" };
        },
        revoke: async ({ token }) => appendFileSync(join(baseDir, "revoked.txt"), `${token}\n`),
      },
    })),
  }),
});
