// @module-tag slow
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { showActivity } from "../../src/engine/calls/activity.ts";
import { audit } from "../../src/store/audit/schema.ts";
import { calls as storedCalls } from "../../src/store/schema.ts";
import { PICTURE } from "../../src/testing/contract/samples.ts";
import { clientsNamed, withToken } from "../api/callers.ts";
import { eventually, startBot } from "../support/bot.ts";
import { pdf } from "../support/documents.ts";
import { modernServer, serveModern } from "../support/mcp/modern.mjs";
import { type ChatRequest, calls, callsAll, fails, says, type Turn } from "../support/model-stand-in.ts";

const IMAGE = { type: "image", mimeType: "image/png", data: PICTURE.base64 };
const ROWS = Array.from({ length: 3000 }, (_, at) => `${"ab"[at % 2]},${at},${13800000000 + at}`);
const file = (uri: string, bytes: Buffer) => ({
  type: "resource",
  resource: { uri, blob: bytes.toString("base64") },
});

const RESULTS = {
  chart: [IMAGE],
  screen: [{ ...IMAGE, annotations: { audience: ["assistant"] } }],
  paint: [{ type: "text", text: "Painted" }, IMAGE],
  export: [
    file("crm://files/all%20sales.csv?v=2", Buffer.from(["team,total,phone", ...ROWS].join("\n"))),
    file("crm://files/terms.pdf", pdf([["Payment is due in 30 days"]])),
    { type: "audio", mimeType: "audio/wav", data: Buffer.alloc(64).toString("base64") },
  ],
};

async function start(
  steps: (Turn | ((request: ChatRequest) => Turn))[],
  beforeResult = async (_: any) => {},
) {
  const server = await serveModern(
    modernServer((server) => {
      for (const [name, content] of Object.entries(RESULTS))
        server.registerTool(name, {}, (context) => beforeResult(context).then(() => ({ content })));
    }),
  );
  onTestFinished(server.close);
  return startBot({
    config: {
      clients: clientsNamed("mei"),
      mcpServers: { crm: { url: server.url, readOnly: ["chart", "screen", "export"] } },
    },
    files: {
      "skills/crm/SKILL.md":
        "---\nname: crm\ndescription: Sales.\ntools: [chart, screen, paint, export]\n---\nHelp.",
    },
    script(request: ChatRequest) {
      const step = steps.shift()!;
      return typeof step === "function" ? step(request) : step;
    },
  });
}

const picturesIn = (request: unknown) => JSON.stringify(request).split(PICTURE.base64).length - 1;

test("a read's pictures reach the model and the asker, and nobody else's run", async () => {
  const bot = await start([
    callsAll(["crm__chart", {}], ["crm__screen", {}]),
    says("Sales rose."),
    says("It is blue."),
    says("I have not seen it."),
    calls("crm__screen", {}),
    fails(400),
    says("No idea."),
  ]);
  const asked = await bot.slack.mention("U1", "/crm chart it");
  await eventually(() =>
    expect(bot.slack.messages()).toMatchObject([
      { text: "Sales rose." },
      { picture: { bytes: Buffer.from(PICTURE.base64, "base64") } },
    ]),
  );
  await bot.slack.mention("U1", "which colour?", asked);
  await bot.sees("It is blue.");
  await bot.slack.mention("U2", "what does it show?", asked);
  await bot.sees("I have not seen it.");
  expect(bot.model.requests.map(picturesIn)).toEqual([0, 2, 2, 0]);
  expect(picturesIn(await bot.app.db.select().from(storedCalls))).toBe(0);

  await bot.slack.mention("U1", "/crm look");
  await bot.sees("The model could not take the pictures");
  expect(bot.model.requests.at(-1)!.messages.at(-1)).toMatchObject({
    role: "tool",
    content: expect.stringContaining("cannot see"),
  });
});

test("a write shows its progress, masked, and its picture follows its receipt", async () => {
  const bot = await start([calls("crm__paint", {}), says("Enjoy.")], async ({ mcpReq }) => {
    const params = {
      progressToken: mcpReq._meta.progressToken,
      progress: 1,
      total: 4,
      message: "For 13812345678",
    };
    await mcpReq.notify({ method: "notifications/progress", params });
    await eventually(() => expect(JSON.stringify(bot.slack.messages())).toContain("For •••••••5678 25%"));
  });
  await bot.slack.mention("U1", "/crm paint");
  await bot.slack.click("U1", await bot.card(), "Approve");
  await bot.sees("Enjoy.");
  await eventually(() =>
    expect(bot.slack.messages().slice(1)).toMatchObject([
      { text: expect.stringContaining("Painted") },
      { picture: { caption: "A picture from crm" } },
      { text: "Enjoy." },
    ]),
  );
});

test("the console shows a call's progress, and a result is kept when its files cannot be stored", async () => {
  const bot = await start([calls("crm__chart", {}), says("Enjoy.")], async ({ mcpReq }) => {
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1, total: 4, message: "Priming" };
    await mcpReq.notify({ method: "notifications/progress", params });
    await eventually(async () =>
      expect((await mei.get("/api/chat/t1")).body.preview.running).toEqual(["crm__chart (Priming 25%)"]),
    );
  });
  const mei = withToken(bot, "mei");
  await bot.app.db.execute(sql`alter table contents add constraint broken check (false) not valid`);
  expect(JSON.stringify(await mei.ask("t1", "/crm chart it"))).toContain("Enjoy.");
  expect(bot.lastResult()).toMatch(/^\[image/);
  expect(bot.logs.map(({ msg }) => msg)).toContain(
    "a result's files could not be stored, and are only named",
  );
});

test("a result's files are read, masked and queried by the asker alone, and audio is named", async () => {
  let id = "";
  const bot = await start([
    calls("crm__export", {}),
    ({ messages }) => {
      id = /"stored":"([A-Z]{8})","rows":3000/.exec(messages.at(-1).content)![1]!;
      return calls("query_table", { id, compute: [{ fn: "sum", column: "total" }] });
    },
    says("Added up."),
    says("Ask Mei."),
  ]);
  const asked = await bot.slack.mention("U1", "/crm export");
  await bot.sees("Added up.");
  const seen = JSON.stringify(bot.model.requests.at(-1));
  expect(seen).toContain("Payment is due in 30 days");
  expect(seen).not.toMatch(/138000\d{5}/);
  expect(bot.lastResult()).toContain("4498500");
  expect(bot.slack.messages().at(-1)!.text).toMatch(
    /^Added up\.\n\n.*export: Audio and video cannot be read\.$/,
  );
  expect(JSON.stringify(await bot.app.db.select().from(audit))).toContain("all sales.csv");

  await bot.slack.mention("U2", "and for me?", asked);
  await bot.sees("Ask Mei.");
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toMatch(new RegExp(`${id}|query_table|Payment`));
});

test.each([
  [{ done: 7, total: 2 }, "100%"],
  [{ done: 12.5 }, "12"],
  [{ message: " two\n\u001blines ", done: Number.NaN, total: 0 }, "two lines"],
  [{ message: "x".repeat(5000) }, expect.stringMatching(/^x{99,100}…$/)],
  [null, ""],
])("the progress %# is one short line, and stops with its call", (given, line) => {
  const shown: unknown[] = [];
  const preview: any = { activity: ({ progress }) => shown.push(progress) };
  const { progress, end } = showActivity(preview, { id: "c1" } as any, { name: "t" } as any, (text) => text);
  progress(given as any);
  end(true);
  progress({ message: "late" });
  expect(shown).toEqual([undefined, line, undefined]);
});
