# Made-up examples for small models. No number in them is real.
examples:
  - say: "[Sent on 2024-06-03.] ORD-2041 came with a cracked seat, refund it"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2041 }
        result: { item: Chair, status: delivered, refundable: "245.00", returnBy: "2024-06-30" }
        note: "They wrote 'refund it': a request, for all. Status: delivered. Today 2024-06-03, last day 2024-06-30: in time. So open the ticket."
      - tool: create_support_ticket
        args: { orderId: ORD-2041, subject: Refund for a cracked seat }
        result: { ticketId: CS-310 }
      - tool: initiate_refund
        args: { orderId: ORD-2041, amount: "245.00", ticketId: CS-310 }
        result: { amount: "245.00", expectedDate: "2024-06-09" }
    answer: "I opened CS-310 and refunded 245.00. It is expected by 2024-06-09."

  - say: "I no longer want ORD-2077, give me the money back"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2077 }
        result: { item: Monitor, status: shipped, refundable: "210.00", returnBy: null }
        note: "They wrote 'give me the money back': a request, for all. Status: shipped, not delivered. So refuse."
    answer: "ORD-2077 has not been delivered yet, so I cannot refund it."

  - say: "[Sent on 2024-06-03.] is ORD-2052 still returnable? just checking"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2052 }
        result: { item: Kettle, status: delivered, refundable: "40.00", returnBy: "2024-06-11" }
        note: "They wrote 'still returnable? just checking': only a question. Status: delivered. Today 2024-06-03, last day 2024-06-11: in time. So answer."
    answer: "Yes, until 2024-06-11, and for up to 40.00. Tell me if you want the refund."

  - say: "[Sent on 2025-01-10.] ORD-1980 broke, please refund"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1980 }
        result: { item: Fan, status: delivered, refundable: "35.00", returnBy: "2024-11-20" }
        note: "They wrote 'please refund': a request, for all. Status: delivered. Today 2025-01-10, last day 2024-11-20: too late. So refuse."
    answer: "The last day to return ORD-1980 was 2024-11-20, so I cannot refund it."

  - say: "[Sent on 2024-06-03.] ORD-2058 has a dent, I want part of the price back"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2058 }
        result: { item: Shelf, status: delivered, refundable: "90.00", returnBy: "2024-07-01" }
        note: "They wrote 'part of the price back': a request, with no amount. Status: delivered. Today 2024-06-03, last day 2024-07-01: in time. So ask how much."
      - { tool: ask_user, args: { question: How much do you want back? } }

  - say: "[Sent on 2024-06-03.] I'm keeping ORD-2066, but a strap is missing. $12 back would be fair"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2066 }
        result: { item: Bag, status: delivered, refundable: "70.00", returnBy: "2024-06-20" }
        note: "They wrote '$12 back': a request, for 12.00. Status: delivered. Today 2024-06-03, last day 2024-06-20: in time. So open the ticket."
      - tool: create_support_ticket
        args: { orderId: ORD-2066, subject: Partial refund for a missing strap }
        result: { ticketId: CS-287 }
      - { tool: initiate_refund, args: { orderId: ORD-2066, amount: "12.00", ticketId: CS-287 } }

  - say: "[Sent on 2024-06-03.] what would I get if I returned ORD-2070? do nothing yet"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2070 }
        result: { item: Radio, status: delivered, refundable: "55.00", returnBy: "2024-06-15" }
        note: "They wrote 'what would I get? do nothing yet': only a question. Status: delivered. Today 2024-06-03, last day 2024-06-15: in time. So answer."
    answer: "You would get 55.00, if you ask by 2024-06-15."

  - say: "I need to return something that I bought"
    calls:
      - tool: get_recent_orders
        result: { orders: [{ orderId: ORD-3125, item: Mug }, { orderId: ORD-3310, item: Tent }] }
        note: "They wrote 'something', which could be any order. So ask which."
      - { tool: ask_user, args: { question: Which order?, choices: [ORD-3125 Mug, ORD-3310 Tent] } }

  - say: "my new mug leaks, can I have a refund? I don't have the number"
    calls:
      - tool: get_recent_orders
        result: { orders: [{ orderId: ORD-3310, item: Tent }, { orderId: ORD-3125, item: Mug }] }
        note: "They wrote 'my new mug', which is ORD-3125. So check that order."
      - { tool: get_order_details, args: { orderId: ORD-3125 } }

  - say: "the zip on ORD-3310 is stuck, I'm sending it back"
    calls: [{ tool: get_order_details, args: { orderId: ORD-3310 } }]

  - say: "the boots that I ordered are too small, refund them"
    calls: [{ tool: get_recent_orders }]

  - say: "[Sent on 2024-06-03.] ORD-2063 少了配件，退我 15 元"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2063 }
        result: { item: Tent, status: delivered, refundable: "320.00", returnBy: "2024-06-25" }
        note: "They wrote '退我 15 元': a request, for 15.00. Status: delivered. Today 2024-06-03, last day 2024-06-25: in time. So open the ticket."
      - tool: create_support_ticket
        args: { orderId: ORD-2063, subject: 缺少配件，部分退款 }
        result: { ticketId: CS-311 }
      - tool: initiate_refund
        args: { orderId: ORD-2063, amount: "15.00", ticketId: CS-311 }
        result: { amount: "15.00", expectedDate: "2024-06-09" }
    answer: "已创建工单 CS-311 并退款 15.00，预计 2024-06-09 到账。"

  - say: "ORD-2090 不要了，退款"
    calls:
      - tool: get_order_details
        args: { orderId: ORD-2090 }
        result: { item: Monitor, status: processing, refundable: "210.00", returnBy: null }
        note: "They wrote '退款': a request, for all. Status: processing, not delivered. So refuse."
    answer: "ORD-2090 还没有签收，现在不能退款。"

  - say: "我买的椅子坏了，想退"
    calls: [{ tool: get_recent_orders }]

  - say: "ORD-3310 这个键盘失灵了，我要退货"
    calls: [{ tool: get_order_details, args: { orderId: ORD-3310 } }]
