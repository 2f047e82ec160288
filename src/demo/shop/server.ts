import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import type { Language } from "../../text/language.ts";
import { result } from "../result.ts";
import { Account, type Order } from "./account.ts";
import { AMOUNT } from "./money.ts";
import { WORDING } from "./wording.ts";

type AccountOf = (request: { _meta?: Record<string, unknown> }) => Account;

const orderId = z.string().max(64).describe("The order's number, exactly as it was written.");

/** The sample shop. The SDK turns what a tool throws into a failed result. */
export function shopServer(folder: string, language: Language): McpServer {
  const accountOf: AccountOf = ({ _meta = {} }) => {
    const [user, idempotencyKey] = ["user", "idempotency-key"].map((name) => {
      const value = _meta[`deskhand.app/${name}`];
      return typeof value === "string" && value.trim() !== "" ? value : undefined;
    });
    if (!user) throw new Error(WORDING[language].anonymous);
    return new Account({ folder, language, user, idempotencyKey });
  };
  const server = new McpServer({ name: "deskhand-sample-shop", version: "1.0.0" });
  addReads(server, accountOf, language);
  addWrites(server, accountOf, language);
  return server;
}

function addReads(server: McpServer, accountOf: AccountOf, language: Language): void {
  const words = WORDING[language];
  const annotations = { readOnlyHint: true };
  const heading = (order: Order): string =>
    [order.orderId, order.item, words.statuses[order.status], `${order.total} ${order.currency}`].join(" · ");

  server.registerTool(
    "get_order_details",
    {
      description:
        "Look up one of the asker's orders in the sample shop: status, total, delivery date, " +
        "last day for returns, refunds and support tickets.",
      inputSchema: { orderId },
      annotations,
    },
    (args, request) => {
      const order = accountOf(request).order(args.orderId);
      const { deliveredOn, returnBy } = order;
      const delivery =
        deliveredOn && returnBy
          ? [words.delivered(deliveredOn, returnBy), words.refunded(order.refunded, order.refundable)]
          : [];
      const tickets = order.ticketIds.map(words.openTicket);
      return result(
        [heading(order), words.ordered(order.orderedOn), ...delivery, ...tickets, words.mark],
        order,
      );
    },
  );
  server.registerTool(
    "get_recent_orders",
    {
      description: "List the asker's orders in the sample shop, newest first.",
      inputSchema: { limit: z.int().min(1).max(50).default(10) },
      annotations,
    },
    ({ limit }, request) => {
      const all = accountOf(request).orders();
      const orders = all.slice(0, limit);
      const rows = orders.map((order) => `${order.orderedOn} ${heading(order)}`);
      return result([words.orders(all.length, orders.length), ...rows, words.mark], {
        total: all.length,
        orders,
      });
    },
  );
}

function addWrites(server: McpServer, accountOf: AccountOf, language: Language): void {
  const words = WORDING[language];
  server.registerTool(
    "create_support_ticket",
    {
      title: words.titles.ticket,
      description: "Open a customer support ticket in the sample shop, and return its number.",
      inputSchema: {
        orderId: orderId.optional(),
        subject: z.string().trim().min(1).max(200).describe("What the customer wants, in one line."),
        description: z.string().max(4_000).optional().describe("The details that they gave."),
      },
    },
    (args, request) => {
      const ticket = accountOf(request).openTicket(args);
      return result([words.opened(ticket.ticketId), words.mark], ticket);
    },
  );
  server.registerTool(
    "initiate_refund",
    {
      title: words.titles.refund,
      description:
        "Refund all or part of a delivered order in the sample shop, inside its return window. " +
        "Returns the date by which the money is expected.",
      inputSchema: {
        orderId,
        amount: z.string().regex(AMOUNT).describe("In the order's currency, as text with two decimals."),
        ticketId: z
          .string()
          .trim()
          .max(64)
          .optional()
          .describe("The support ticket that the refund belongs to."),
      },
    },
    (args, request) => {
      const refund = accountOf(request).refund(args);
      const amount = `${refund.amount} ${refund.currency}`;
      return result(
        [words.refund(refund.refundId, amount, refund.orderId, refund.expectedDate), words.mark],
        refund,
      );
    },
  );
}
