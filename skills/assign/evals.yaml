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
    tags: [en, seen]

  - say: T20250615001 挂我名下吧
    calls:
      - tool: assign_ticket
        args: { ticketNo: T20250615001, assignee: me }
    tags: [zh, seen]

  - say: 现在还有几个单子没分出去？先别动，我就看看
    route: [ticket, assign, operations]
    calls:
      - tool: search_tickets
        args: { unassigned: true }
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: morning! hope your weekend was good
    route: none
    tags: [en, seen]

  - say: "Marcus is off sick, so could Elena have DEMO-3 instead? Thanks"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-3, assignee: Elena }
    tags: [en, held-out]

  - say: "leave DEMO-1 with me, i'll sort it"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-1, assignee: { matches: "^(me|我|tester)$" } }
    tags: [en, held-out]

  - say: "reasign demo-4 to Omar Haddad"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-4, assignee: "Omar Haddad" }
    tags: [en, held-out]

  - say: "can Noor be the owner of the backup server ticket"
    calls:
      - tool: search_tickets
      - tool: assign_ticket
        args: { ticketNo: DEMO-1, assignee: Noor }
    tags: [en, held-out]

  - say: "T20250615001 has no owner and it's urgent. Kenji should have it"
    calls:
      - tool: assign_ticket
        args: { ticketNo: T20250615001, assignee: Kenji }
    tags: [en, held-out]

  - say: "赵磊比较熟网络这块，DEMO-2 派给他吧"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-2, assignee: 赵磊 }
    tags: [zh, held-out]

  - say: "DEMO-3 没人弄的话算我的，直接改到我这"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-3, assignee: { matches: "^(me|我|tester)$" } }
    tags: [zh, held-out]

  - say: "劳驾，DEMO-1 的负责人换成周敏"
    calls:
      - tool: assign_ticket
        args: { ticketNo: DEMO-1, assignee: 周敏 }
    tags: [zh, held-out]

  - say: "Priya really carried the team today"
    route: none
    tags: [en, held-out]
