// Writes that start jobs. A job answers each poll with its file in `jobs/`, and is running while it has none.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { definePlugin, defineTool, parseJson, SignInNeeded, z } from "deskhand";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";

const asAnswer = (data) => ({ text: `HTTP 200 OK\nBody: ${JSON.stringify(data)}`, data });

export function studioFor(dir) {
  const note = (call) => appendFileSync(`${dir}/ledger.jsonl`, `${JSON.stringify(call)}\n`);
  function statusOf(id, account) {
    note({ tool: "poll", id, account });
    const status = parseJson(
      existsSync(`${dir}/jobs/${id}`) ? readFileSync(`${dir}/jobs/${id}`, "utf8") : "{}",
    );
    if (status.lapsed) throw new SignInNeeded("billing", "lapsed");
    if (status.down) throw new Error("The studio is down.");
    return { state: "running", ...status };
  }
  const video = (name, within, timeoutMs) =>
    defineTool({
      name,
      timeoutMs,
      description: "Make a video.",
      input: z.object({ it: z.string() }),
      effect: "write",
      preview: ({ it }) => `Make a video of ${it}`,
      async run({ it }) {
        note({ tool: "start", it });
        while (it === "snails" && existsSync(dir) && !existsSync(`${dir}/released`)) await sleep(20);
        return it === "nothing" ? { queued: true } : { id: `v-${it}` };
      },
      job: {
        id: (result) => result.id,
        poll(id) {
          const status = statusOf(id);
          const picture = { bytes: Buffer.from(PIXEL, "base64"), caption: "First frame", alt: "A cat." };
          return status.file ? { ...status, picture } : status;
        },
        every: "100ms",
        within,
      },
    });

  /** Plain tools of a server that signs each person in. They know nothing of jobs. */
  const billingAs = (account) => [
    {
      ...video("billing__startExport"),
      job: undefined,
      async run({ it }) {
        note({ tool: "start", it });
        return { text: `{"id":${it}}` };
      },
    },
    {
      ...video("billing__startReport"),
      preview: undefined,
      job: undefined,
      run: async ({ it }) => ({ text: `{"id":${it},"phone":"13900139000"}` }),
    },
    {
      ...defineTool({
        name: "billing__getExport",
        description: "Look.",
        input: z.object({}),
        effect: "read",
        run() {},
      }),
      check: async (args) => args,
      run: async ({ exportId }) => ({
        ...asAnswer(statusOf(JSON.stringify(exportId), account)),
        attachments: [
          { name: "chart.png", bytes: Buffer.from(PIXEL, "base64") },
          { mediaType: "text/csv", bytes: Buffer.from("phone\n13800138000\n") },
          { name: "invoices.pdf", bytes: Buffer.from("%PDF-1.7") },
        ],
      }),
    },
  ];
  const source = (tools) => ({
    name: "billing",
    tools: () => tools,
    connect: async () => {},
    health: () => ({ state: "up" }),
    onChange() {},
    close: async () => {},
  });
  return definePlugin({
    name: "studio",
    setup: () => ({
      tools: [video("video", "1h"), video("sketch", "300ms"), video("epic", "1h", 100)],
      sources: [{ ...source([]), viewFor: (userId) => source(billingAs(userId)) }],
    }),
  });
}
