# Made-up examples for small models. No number in them is real.
examples:
  - say: "what have I ordered lately?"
    calls:
      - tool: get_recent_orders
        result:
          {
            orders:
              [
                { orderId: ORD-3310, item: Tent, status: shipped },
                { orderId: ORD-2041, item: Chair, status: delivered },
              ],
          }
    answer: "Your orders:\n- ORD-3310: Tent, shipped\n- ORD-2041: Chair, delivered"

  - say: "how much was ORD-2041?"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2041 }
        result: { orderId: ORD-2041, item: Chair, status: delivered, total: "245.00" }
    answer: "ORD-2041 (Chair) cost 245.00."

  - say: "has the tent that I bought arrived?"
    calls:
      - tool: get_recent_orders
        result: { orders: [{ orderId: ORD-3310, item: Tent, status: shipped }] }
    answer: "Not yet. ORD-3310 (Tent) has been shipped."

  - say: "is ord-3125 on its way?"
    calls: [{ tool: get_order_details, args: { orderId: ORD-3125 } }]

  - say: "my last five purchases, please"
    calls: [{ tool: get_recent_orders, args: { limit: 5 } }]

  - say: "and what about order 2060?"
    calls: [{ tool: get_order_details, args: { orderId: ORD-2060 } }]

  - say: "I ordered some boots a while ago, where are they?"
    calls: [{ tool: get_recent_orders }]

  - say: "我买的椅子发货了吗"
    calls: [{ tool: get_recent_orders }]

  - say: "ORD-2077 到哪了"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2077 }
        result: { orderId: ORD-2077, item: Monitor, status: shipped }
    answer: "ORD-2077（Monitor）已发货，还没有签收。"
