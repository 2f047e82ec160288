// A user's own tools, as the config loads them. Each call is written to the ledger that the test names.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineTool, ToolError, z } from "deskhand";

const how = z
  .enum(["hold", "refuse", "holdThenRefuse", "throw", "misread", "reset", "leak", "die", "complain"])
  .optional();

export function toolsFor(dir) {
  async function act(tool, args, { user, idempotencyKey }) {
    appendFileSync(
      `${dir}/ledger.jsonl`,
      `${JSON.stringify({ tool, args, user, idempotencyKey, pid: process.pid })}\n`,
    );
    while (args.how?.startsWith("hold") && existsSync(dir) && !existsSync(`${dir}/released`)) await sleep(20);
    if (args.how === "die") process.kill(process.pid, "SIGKILL");
    if (args.how === "refuse" || args.how === "holdThenRefuse")
      throw new ToolError("The account is frozen.", "Ask finance to unfreeze it.");
    if (args.how === "throw") throw new Error("Card declined");
    if (args.how === "misread") z.object({ id: z.string() }).parse({ id: 7 });
    if (args.how === "reset") throw new TypeError("fetch failed", { cause: new Error("read ECONNRESET") });
    if (args.how === "leak") throw new Error("The key crm-secret-0123456789 was rejected");
  }
  const payment = z.object({ to: z.string(), amount: z.number(), note: z.string().optional(), how });
  const pay = (name, more) =>
    defineTool({
      name,
      description: "Pay someone.",
      input: payment,
      effect: "write",
      preview: ({ to, amount }) => `Pay ${amount} to ${to}`,
      run: async (args, context) => {
        await act(name, args, context);
        return args.how === "complain" ? "Database error: no such table" : { paid: args.amount };
      },
      ...more,
    });
  return [
    pay("pay"),
    pay("pay_safely", { idempotent: true }),
    pay("unlisted"),
    defineTool({
      name: "balance",
      description: "Read an account's balance.",
      input: z.object({ account: z.string(), size: z.number().default(0), how }),
      effect: "read",
      run: async (args, context) => {
        await act("balance", args, context);
        return `private balance of ${args.account}${"x".repeat(args.size)}`;
      },
    }),
  ];
}
