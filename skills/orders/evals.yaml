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
    tags: [en, held-out]

  - say: ORD-1003 怎么还没到啊
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1003 }
    tags: [zh, held-out]

  - say: did the orders database upgrade get done? think it was DEMO-5
    route: [ticket, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-5 }
    tags: [en, held-out]

  - say: 你是真人还是机器人呀
    route: none
    tags: [zh, held-out]
