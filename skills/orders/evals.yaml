# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: has ord-1005 shipped yet
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1005 }
    tags: [en]

  - say: 我这阵子都买了些啥
    calls:
      - tool: get_recent_orders
    tags: [zh]

  - say: [查下 ORD-1001, 这个有质量问题，退了吧]
    route: customer-refund-handler
    calls:
      - tool: create_support_ticket
        args: { orderId: ORD-1001 }
    tags: [zh]

  - say: hey there
    route: none
    tags: [en]

  - say: what did i pay for ORD-1002
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1002 }
    says: ["750"]
    tags: [en, seen]

  - say: ORD-1003 怎么还没到啊
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1003 }
    tags: [zh, seen]

  - say: did the orders database upgrade get done? think it was DEMO-5
    route: [ticket, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-5 }
    tags: [en, seen]

  - say: 你是真人还是机器人呀
    route: none
    tags: [zh, seen]

  - say: "Hi, I'm still waiting for ORD-1005. Could you check on it for me?"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1005$" } }
    tags: [en, held-out]

  - say: "order 1006 - why did it never turn up"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1006$" } }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "i lost the confirmation mail, whats the order number for the keyboard i bought"
    calls:
      - tool: get_recent_orders
    says: [ORD-1003]
    tags: [en, held-out]

  - say: "need the total on ORD-1004 for my expense claim"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1004$" } }
    tags: [en, held-out]

  - say: ["status of order ORD-1003", "and 1002?"]
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1002$" } }
    tags: [en, held-out]

  - say: "ORD-1002 是哪天签收的来着"
    calls:
      - tool: get_order_details
        args: { orderId: { matches: "^#?(ORD[-_ ]?)?1002$" } }
    tags: [zh, held-out]

  - say: "我买的那根数据线发货了吗，单号不记得了"
    calls:
      - tool: get_recent_orders
    tags: [zh, held-out]

  - say: "we're ordering pizza for the late shift, shame you can't eat"
    route: none
    tags: [en, held-out]
