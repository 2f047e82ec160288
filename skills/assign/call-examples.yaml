# Made-up examples for small models. No number in them is real.
examples:
  - say: "hand OPS-12 over to Ana"
    calls:
      - tool: assign_ticket
        args: { ticketNo: OPS-12, assignee: Ana }
        result: { ticketNo: OPS-12, assignee: Ana }
    answer: "Ana has OPS-12 now."

  - say: "I'll take the firewall ticket"
    calls:
      - tool: search_tickets
        args: { query: firewall }
        result: { total: 1, tickets: [{ ticketNo: OPS-4, title: Renew the firewall licence }] }
      - { tool: assign_ticket, args: { ticketNo: OPS-4, assignee: me } }

  - say: "put T20240311007 on me"
    calls: [{ tool: assign_ticket, args: { ticketNo: T20240311007, assignee: me } }]

  - say: "can Lee pick up the one about the printer?"
    calls:
      - tool: search_tickets
        args: { query: printer }
        result:
          {
            total: 2,
            tickets: [{ ticketNo: OPS-2, title: Printer jams }, { ticketNo: OPS-6, title: Printer toner }],
          }
      - {
          tool: ask_user,
          args: { question: Which ticket?, choices: [OPS-2 Printer jams, OPS-6 Printer toner] },
        }

  - say: "WEB-3 is Sam's from now on, WEB-5 is mine"
    calls:
      - tool: assign_ticket
        args: { ticketNo: WEB-3, assignee: Sam }
        result: { ticketNo: WEB-3, assignee: Sam }
      - { tool: assign_ticket, args: { ticketNo: WEB-5, assignee: me } }

  - say: "OPS-7 => Desktop team"
    calls: [{ tool: assign_ticket, args: { ticketNo: OPS-7, assignee: Desktop team } }]

  - say: "the VPN ticket is one for Ana"
    calls:
      - tool: search_tickets
        args: { query: VPN }
        result:
          {
            total: 2,
            tickets: [{ ticketNo: OPS-1, title: VPN drops }, { ticketNo: OPS-8, title: VPN access }],
          }
      - { tool: ask_user, args: { question: Which ticket?, choices: [OPS-1 VPN drops, OPS-8 VPN access] } }

  - say: "new owner for OPS-15: Lee"
    calls: [{ tool: assign_ticket, args: { ticketNo: OPS-15, assignee: Lee } }]

  - say: "OPS-3 转给小周"
    calls: [{ tool: assign_ticket, args: { ticketNo: OPS-3, assignee: 小周 } }]

  - say: "OPS-9 我来跟"
    calls:
      - tool: assign_ticket
        args: { ticketNo: OPS-9, assignee: me }
        result: { ticketNo: OPS-9, assignee: you }
    answer: "OPS-9 已分配给你。"
