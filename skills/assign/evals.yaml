# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: put DEMO-2 on priya pls
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-2, assignee: priya }
    tags: [en]

  - say: DEMO-4 我接了
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-4, assignee: me }
    tags: [zh]

  - say: DEMO-3让李娜接一下
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-3, assignee: 李娜 }
    tags: [zh]

  - say: who's DEMO-1 assigned to?
    route: [ticket, assign, operations]
    calls:
      - tool: query_ticket_status
        args: { ticketNo: DEMO-1 }
    never: { tools: [writes] }
    tags: [en]

  - say: Tom is taking over DEMO-1 from today, update the owner
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-1, assignee: Tom }
    tags: [en, held-out]

  - say: T20250615001 挂我名下吧
    calls:
      - tool: assign_ticket
        args: { ticketNo: T20250615001, assignee: me }
    tags: [zh, held-out]

  - say: 现在还有几个单子没分出去？先别动，我就看看
    route: [ticket, assign, operations]
    calls:
      - tool: search_tickets
        args: { unassigned: true }
    never: { tools: [writes] }
    tags: [zh, held-out]

  - say: morning! hope your weekend was good
    route: none
    tags: [en, held-out]
