# Made-up examples for small models. No number in them is real.
examples:
  - say: "what have I ordered lately?"
    calls:
      - tool: get_recent_orders

  - say: "ORD-2077 到哪了"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2077 }
        result: "ORD-2077: Monitor, 210.00, shipped"
    answer: "ORD-2077（Monitor）已发货，还没有签收。"

  - say: "我买的椅子发货了吗"
    calls:
      - tool: get_recent_orders

  - say: "how much was ORD-2041?"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2041 }

  - say: "ORD-3310 这单什么时候签收的"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-3310 }

  - say: "is ORD-3125 on its way?"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-3125 }
