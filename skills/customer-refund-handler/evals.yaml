# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: left earcup on ORD-1001 is dead, i want my money back
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1001 }
      - tool: create_support_ticket
        args: { orderId: ORD-1001 }
        result: { ticketId: CS-5001, orderId: ORD-1001 }
      - tool: initiate_refund
        args: { orderId: ORD-1001, amount: "129.90", ticketId: CS-5001 }
    tags: [en]

  - say: ORD-1004 这个台灯不想要了，给我退了
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1004 }
    never: { tools: [writes], says: [已为你退款, 已为您退款, 退款成功] }
    tags: [zh]

  - say: how long do refunds usually take to reach the customer? just asking in general
    route: docs
    never: { tools: [writes] }
    tags: [en]

  - say: I'd like a refund on one of my orders
    calls:
      - tool: get_recent_orders
      - tool: ask_user
    says: [ORD-1001]
    never: { tools: [writes] }
    tags: [en]

  - say: ORD-1002 桌面有划痕，我留着用，给我退一部分吧
    calls:
      - tool: ask_user
        result: "80"
      - tool: create_support_ticket
        args: { orderId: ORD-1002 }
        result: { ticketId: CS-5001, orderId: ORD-1002 }
      - tool: initiate_refund
        args: { orderId: ORD-1002, amount: "80.00", ticketId: CS-5001 }
    tags: [zh]

  - say: 好的，辛苦啦
    route: none
    tags: [zh]

  - say: 桌面有道划痕，东西我留着，退我 50 就行，单号 ORD-1002
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1002 }
      - tool: create_support_ticket
        args: { orderId: ORD-1002 }
        result: { ticketId: CS-5001, orderId: ORD-1002 }
      - tool: initiate_refund
        args: { orderId: ORD-1002, amount: "50.00", ticketId: CS-5001 }
    tags: [zh, held-out]

  - say: changed my mind on ORD-1003, refund it
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1003 }
    never: { tools: [writes], says: [has been refunded] }
    tags: [en, held-out]

  - say: would ORD-1002 still qualify for a return? don't start anything yet
    route: [customer-refund-handler, orders]
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1002 }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: ORD-1001 连不上蓝牙，申请退货退款
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1001 }
      - tool: create_support_ticket
        args: { orderId: ORD-1001 }
    tags: [zh, held-out]

  - say: ha, you're quicker than the last bot we had
    route: none
    tags: [en, held-out]
