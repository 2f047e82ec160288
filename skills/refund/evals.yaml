# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: /refund ORD-1001
    calls:
      - tool: create_support_ticket
        args: { orderId: ORD-1001 }
        result: { ticketId: CS-5001, orderId: ORD-1001 }
      - tool: initiate_refund
        args: { orderId: ORD-1001, amount: "129.90", ticketId: CS-5001 }
        result: { refundId: RF-7001, amount: "129.90", expectedDate: "2030-01-06" }
    says: [CS-5001]
    tags: [en]

  - say: 麻烦把 ORD-1002 全额退一下，桌腿是歪的
    route: customer-refund-handler
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1002 }
    tags: [zh]

  - say: /refund：ORD-1004
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1004 }
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: full refund on ORD-1006 please
    route: customer-refund-handler
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1006 }
    never: { tools: [writes] }
    tags: [en, seen]
