import { once } from "node:events";
import type { AddressInfo } from "node:net";
import express from "express";
import { onTestFinished } from "vitest";
import type { Card } from "../../src/channel-api/card.ts";
import type {
  ApprovalList,
  ChatList,
  ChatThread,
  DecisionAnswer,
  RunDetail,
  Session,
} from "../../src/http/api/shapes.ts";
import { ROOT } from "../support/desk.ts";
import { openPage } from "./browser.ts";

const BUTTONS = { approve: "Approve", deny: "Deny", edit: "Edit" } as const;
const row = { runId: "r", at: "2026-01-05T09:00:00Z", channel: "slack", mayApprove: true };

const RUN: RunDetail = {
  ...{ id: "r", at: row.at, channel: "slack", user: { id: "u", name: "Mei" }, text: "why?", skill: null },
  ...{ status: "answered", trouble: null, workedMs: 5, tokens: 5, cachedTokens: 0, helpful: null },
  parts: [
    {
      kind: "quotation",
      author: "Tom",
      source: "#ops",
      parts: [{ kind: "text", text: "<b>disk</b> full", cut: 12 }],
    },
    {
      kind: "table",
      rows: [
        ["host", "free"],
        ["db1", "0%"],
      ],
    },
    { kind: "file", name: "dump.bin" },
  ],
  timeline: [
    {
      ...{ kind: "call", at: row.at, ms: 1, tool: "graph", args: {}, state: "settled", failure: null },
      result: "[image image/png, not shown]",
      parts: [{ kind: "image", mediaType: "image/png" }],
    },
  ],
};

function createStage() {
  const cards: Card[] = [];
  const card = (id: string) => cards.find(({ code }) => code === id)!;
  return {
    cards,
    card,
    decisions: [] as string[],
    pausedBy: null as string | null,
    failing: false,
    add(id: string) {
      cards.push({
        ...{ approvalId: id, code: id, title: "Approval needed", summary: `Pay ${id}`, status: "Waiting." },
        args: [{ label: "amount", value: "5" }],
        facts: [{ label: "Asked by", value: "Ann" }],
        buttons: (["approve", "deny", "edit"] as const).map((action) => ({
          action,
          label: BUTTONS[action],
          command: "",
        })),
      });
    },
    settle: (id: string, status = "Settled.") =>
      Object.assign(card(id), { title: "Approved", status, buttons: [] }),
  };
}

function apiOver(desk: ReturnType<typeof createStage>) {
  const api = express.Router().use(express.json());
  api.get("/session", (_, response) => {
    response.json({
      ...{ user: { id: "u", name: "Mei" }, admin: false, language: "en", timezone: "UTC", hasModel: false },
      ...{ pausedBy: desk.pausedBy, waiting: 0, questions: 0, samplePeople: [] },
      limits: { fileSize: 1000, files: 2, messageChars: 200 },
    } satisfies Session);
  });
  api.get("/approvals", (_, response) => {
    const open = desk.cards.filter(({ buttons }) => buttons.length > 0).reverse();
    response.status(desk.failing ? 503 : 200);
    response.json({
      approvals: open.map((card) => ({ ...row, card })),
      questions: [],
      next: null,
    } satisfies ApprovalList);
  });
  api.get("/runs/r", (_, response) => void response.json(RUN));
  api.get("/chat", (_, response) => void response.json({ threads: [], suggestions: [] } satisfies ChatList));
  api.get("/chat/t", (_, response) => {
    const entries: ChatThread["entries"] = [
      { ...row, kind: "asked", id: "q", text: "A question that fills the screen.\n".repeat(40) },
      ...desk.cards.map((card) => ({ ...row, kind: "card" as const, id: card.code, card })),
    ];
    response.json({ entries, busy: false, preview: null } satisfies ChatThread);
  });
  api.post("/approvals/:id/decision", ({ params: { id }, body: { action } }, response) => {
    desk.decisions.push(`${action} ${id}`);
    const fields = [{ name: "amount", label: "amount", value: "5", optional: false }];
    const form = {
      approvalId: id,
      action,
      title: "Edit",
      intro: "",
      submit: "Save",
      cancel: "Cancel",
      fields,
    };
    response.json(
      (action === "edit"
        ? { counted: false, notice: "", card: null, form }
        : {
            counted: true,
            notice: `Approved: Pay ${id}`,
            card: desk.settle(id, "Settled by you."),
          }) satisfies DecisionAnswer,
    );
  });
  return api;
}

/** The built console over cards that the test moves about. The page's date stands still until `wait` moves it. */
export async function openStagedConsole(screen: string, ids: string[], device: "mouse" | "touch" = "mouse") {
  const desk = createStage();
  for (const id of ids) desk.add(id);
  const server = express()
    .use((_, response, next) => {
      response.set("Content-Security-Policy", "default-src 'self'");
      next();
    })
    .use("/api", apiOver(desk))
    .use(express.static(`${ROOT}/dist/console`))
    .listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");

  const phone = { hasTouch: true, isMobile: true, viewport: { width: 390, height: 800 } };
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/#/${screen}`;
  const page = await openPage(url, device === "touch" ? phone : { viewport: { width: 1280, height: 900 } });
  let now = Date.now();
  await page.clock.setFixedTime(now);
  await page.reload();
  await page.getByRole("article").first().waitFor();
  return {
    page,
    desk,
    wait(ms: number) {
      now += ms;
      return page.clock.setFixedTime(now);
    },
    /** Brings the console's next polls forward, and waits until it has drawn their answers. */
    async refresh() {
      const polls = ["session", screen].map(async (path) => {
        const request = await page.waitForRequest(
          (request) => new URL(request.url()).pathname === `/api/${path}`,
        );
        await (await request.response())!.finished();
      });
      await page.clock.fastForward(10_000);
      await Promise.all(polls);
      await page.evaluate(
        "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))",
      );
    },
  };
}
