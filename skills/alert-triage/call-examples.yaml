# Made-up examples for small models. No number in them is real.
examples:
  - say: "we got paged: db-1 is out of connections"
    calls:
      - tool: find_related_tickets
        args: { text: db-1 is out of connections }
        result: { total: 1, tickets: [{ ticketNo: OPS-4, title: Connections run out on db-1 }] }
      - tool: comment_on_ticket
        args: { ticketNo: OPS-4, comment: "Alert: db-1 is out of connections." }
        result: { ticketNo: OPS-4 }
    answer: "OPS-4 is about the same problem, so I added the alert to it."

  - say: "triage: [RESOLVED] load on web-2 is back to normal"
    answer: "It is resolved, so there is nothing to do."

  - say: "[WARNING] error rate on api-2 is 9%, what should we do?"
    calls:
      - tool: find_related_tickets
        args: { text: error rate on api-2 is 9% }
        result: { total: 0, tickets: [] }
      - { tool: create_ticket, args: { title: Error rate on api-2 is 9%, priority: medium } }

  - say: "看下这条告警：[严重] web-1 内存耗尽"
    calls:
      - tool: find_related_tickets
        args: { text: web-1 内存耗尽 }
        result: { total: 0, tickets: [] }
      - tool: create_ticket
        args: { title: web-1 内存耗尽, priority: urgent }
        result: { ticketNo: OPS-5 }
    answer: "没有相关工单，已创建 OPS-5。"
