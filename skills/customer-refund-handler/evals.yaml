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
    tags: [zh, seen]

  - say: changed my mind on ORD-1003, refund it
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1003 }
    never: { tools: [writes], says: [has been refunded] }
    tags: [en, seen]

  - say: would ORD-1002 still qualify for a return? don't start anything yet
    route: [customer-refund-handler, orders]
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1002 }
    never: { tools: [writes] }
    tags: [en, seen]

  - say: ORD-1001 连不上蓝牙，申请退货退款
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1001 }
      - tool: create_support_ticket
        args: { orderId: ORD-1001 }
    tags: [zh, seen]

  - say: ha, you're quicker than the last bot we had
    route: none
    tags: [en, seen]

  - say: "The motor on the standing desk (ORD-1002) burnt out on day two. I would like all of my money back, please."
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1002$" } }
      - tool: create_support_ticket
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1002$" } }
        result: { ticketId: CS-5001, orderId: ORD-1002 }
      - tool: initiate_refund
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1002$" }, amount: "750.00", ticketId: CS-5001 }
    tags: [en, held-out]

  - say: "ORD-1001 came without the carry case. keeping the headphones but i want $20 back"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
      - tool: create_support_ticket
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
        result: { ticketId: CS-5001, orderId: ORD-1001 }
      - tool: initiate_refund
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" }, amount: "20.00", ticketId: CS-5001 }
    tags: [en, held-out]

  - say: "lamp from ORD-1004 has started flickering, sending it back for a refund"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1004$" } }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "found the cable cheaper elsewhere, refnd ORD-1005"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1005$" } }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "Before I decide anything: if I sent ORD-1001 back, would you accept the return?"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "the wireless headphones i got from you keep cutting out. i'm done with them, reimburse me"
    calls:
      - tool: create_support_ticket
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
    tags: [en, held-out]

  - say: "ORD-1001 戴着有电流声，不要了，钱全退给我"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
      - tool: create_support_ticket
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" } }
        result: { ticketId: CS-5001, orderId: ORD-1001 }
      - tool: initiate_refund
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1001$" }, amount: "129.90", ticketId: CS-5001 }
    tags: [zh, held-out]

  - say: "键盘买错轴了，ORD-1003 麻烦办下退款"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1003$" } }
    never: { tools: [writes] }
    tags: [zh, held-out]

  - say: "ORD-2001 屏幕有坏点，要求退钱"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?2001$" } }
    never: { tools: [writes] }
    tags: [zh, held-out]
