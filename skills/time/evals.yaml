# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: time in sydney rn?
    calls:
      - tool: get_current_time
        args: { timezone: Australia/Sydney }
    tags: [en]

  - say: 伦敦那边这会儿几点了，想给同事打个电话
    calls:
      - tool: get_current_time
        args: { timezone: Europe/London }
    tags: [zh]

  - say: what time was ORD-1001 delivered
    route: orders
    calls:
      - tool: get_order_details
        args: { orderId: ORD-1001 }
    tags: [en]

  - say: 时间过得真快啊
    route: none
    tags: [zh]

  - say: [what's the local time in Berlin, and singapore?]
    calls:
      - tool: get_current_time
        args: { timezone: Asia/Singapore }
    tags: [en, seen]

  - say: 洛杉矶现在是白天还是晚上
    calls:
      - tool: get_current_time
        args: { timezone: America/Los_Angeles }
    tags: [zh, seen]

  - say: DEMO-2 的截止时间是哪天
    route: [ticket, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-2 }
    tags: [zh, seen]

  - say: long time no see
    route: none
    tags: [en, seen]

  - say: "about to ring the Mumbai support desk, what's the clock say over there"
    calls:
      - tool: get_current_time
        args: { timezone: { matches: "Kolkata|Calcutta|\\+0?5:?30" } }
    tags: [en, held-out]

  - say: ["is DEMO-6 done?", "cool. btw how late is it in Seoul at the moment"]
    calls:
      - tool: get_current_time
        args: { timezone: { matches: "Seoul|\\+0?9" } }
    tags: [en, held-out]

  - say: 迪拜的客户那边当地时间是多少了
    calls:
      - tool: get_current_time
        args: { timezone: { matches: "Dubai|\\+0?4" } }
    tags: [zh, held-out]
