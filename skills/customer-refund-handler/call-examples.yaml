# Made-up examples for small models. No number in them is real.
examples:
  - say: "ORD-2041 came with a cracked seat, refund it"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2041 }
        result: "ORD-2041: Chair, 245.00, delivered. Returns are still open. Refundable: 245.00"
      - tool: create_support_ticket
        args: { orderId: ORD-2041, subject: Refund for a cracked seat }
        result: "Opened CS-310."
      - tool: initiate_refund
        args: { orderId: ORD-2041, amount: "245.00", ticketId: CS-310 }
        result: "Refunded 245.00, expected by 9 May."
    answer: "I opened CS-310 and refunded 245.00. It is expected by 9 May."

  - say: "ORD-2077 不要了，退款"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2077 }
        result: "ORD-2077: Monitor, 210.00, shipped"
    answer: "ORD-2077 还没有签收，现在不能退款。"

  - say: "I want to send back the chair I bought"
    calls:
      - tool: get_recent_orders

  - say: "is ORD-2052 still returnable?"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2052 }
        result: "ORD-2052: Kettle, 40.00, delivered. Returns are still open."
    answer: "Yes, ORD-2052 can still be returned. Tell me if you want the refund."

  - say: "ORD-2063 少了配件，退我 15 元"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2063 }
        result: "ORD-2063: Tent, 320.00, delivered. Returns are still open. Refundable: 320.00"
      - tool: create_support_ticket
        args: { orderId: ORD-2063, subject: 缺少配件，部分退款 }
        result: "Opened CS-311."
      - tool: initiate_refund
        args: { orderId: ORD-2063, amount: "15.00", ticketId: CS-311 }

  - say: "ORD-3310 这个键盘失灵了，我要退货"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-3310 }

  - say: "the mug in ORD-3125 leaks, can I have a refund?"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-3125 }
