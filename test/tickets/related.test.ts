import { expect, test } from "vitest";
import { useDesk } from "./desk.ts";

const desk = useDesk();

test("an alert finds the open tickets that are like it, the closest first, and none by one chance word", async () => {
  await desk.add(
    { id: "1", title: "Payment callbacks time out at peak hours", urgency: "urgent" },
    { id: "2", title: "Payment callbacks are timing out", urgency: "low" },
    { id: "3", title: "Payment callbacks are timing out", state: "done" },
    { id: "4", title: "Payments" },
    { id: "5", title: "Redesign the payment page before peak season" },
    { id: "6", title: "高峰期支付回调超时" },
    { id: "7", title: "HighErrorRate" },
  );
  const found = async (text: string) =>
    (await desk.call("find_related_tickets", { text })).data.tickets.map(({ ticketNo }: any) => ticketNo);
  expect(await found("[FIRING] Payment callbacks are timing out on payments-1")).toEqual(["2", "1"]);
  expect(await found("支付回调大量超时")).toEqual(["6"]);
  expect(await found("支付回调大量超时，最近十分钟内失败比例持续升高")).toEqual(["6"]);
  expect(await found("HighErrorRate")).toEqual(["7"]);
  for (const unlike of ["Disk is full on payments-1", "%_ ' 🔥"]) expect(await found(unlike)).toEqual([]);
  expect((await desk.call("find_related_tickets", { text: "磁盘已满" }, { language: "zh" })).markdown).toBe(
    "没有找到相关的未结工单。",
  );
});
