// A shop whose writes take any values at all.
import { defineTool, z } from "deskhand";

const ORDERS = [
  { id: "ORD-1001", item: "lamp", total: 129.9 },
  { id: "ORD-1002", item: "desk", total: 480 },
];
const optional = z.string().optional();
const tool = (name, effect, input, run) =>
  defineTool({ name, description: name, effect, input: z.object(input), run });

export default [
  tool("orders", "read", { id: optional }, ({ id }) =>
    id ? (ORDERS.find((each) => each.id === id) ?? `No order ${id}`) : ORDERS,
  ),
  tool("open_case", "write", { orderId: z.string() }, () => ({ id: "ORD-7000" })),
  tool(
    "give_back",
    "write",
    { orderId: z.string(), amount: z.number(), copy: optional },
    () => "Given back.",
  ),
];
