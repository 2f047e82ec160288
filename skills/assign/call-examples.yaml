# Made-up examples for small models. No number in them is real.
examples:
  - say: "hand OPS-12 over to Ana"
    calls:
      - tool: assign_ticket
        args: { ticketNo: OPS-12, assignee: Ana }

  - say: "OPS-9 我来处理"
    calls:
      - tool: assign_ticket
        args: { ticketNo: OPS-9, assignee: me }
        result: "OPS-9 is assigned to you."
    answer: "OPS-9 已分配给你。"

  - say: "I'll take the firewall ticket"
    calls:
      - tool: search_tickets
        args: { query: firewall }
        result: "OPS-4: Renew the firewall licence"
      - tool: assign_ticket
        args: { ticketNo: OPS-4, assignee: me }

  - say: "OPS-3 转给小周"
    calls:
      - tool: assign_ticket
        args: { ticketNo: OPS-3, assignee: 小周 }

  - say: "put T20240311007 on me"
    calls:
      - tool: assign_ticket
        args: { ticketNo: T20240311007, assignee: me }
