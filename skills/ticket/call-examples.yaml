# Made-up examples for small models. No number in them is real.
examples:
  - say: "any news on WEB-21?"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: WEB-21 }
        result: { ticketNo: WEB-21, title: Broken footer links, status: Open, assignee: Sam }
    answer: "WEB-21 (Broken footer links) is still open, and Sam has it."

  - say: "which urgent tickets are still open?"
    calls:
      - tool: search_tickets
        args: { minPriority: urgent, state: open }
        result:
          {
            total: 2,
            tickets: [{ ticketNo: APP-4, title: Login fails }, { ticketNo: OPS-1, title: VPN drops }],
          }
    answer: "There are 2:\n- APP-4: Login fails\n- OPS-1: VPN drops"

  - say: "only those in project Mobile"
    calls: [{ tool: search_tickets, args: { minPriority: urgent, state: open, project: Mobile } }]

  - say: "the mail server is down, log it as urgent"
    calls: [{ tool: create_ticket, args: { title: The mail server is down, priority: urgent } }]

  - say: "the patch is out, OPS-8 is resolved"
    calls:
      - tool: close_ticket
        args: { ticketNo: OPS-8, outcome: done }
        result: { ticketNo: OPS-8, status: Done }
    answer: "OPS-8 is closed."

  - say: "how many tickets does Ana still have?"
    calls: [{ tool: search_tickets, args: { assignee: Ana, state: open } }]

  - say: "what is with the Desktop team?"
    calls: [{ tool: search_tickets, args: { assignee: Desktop } }]

  - say: "put on OPS-4 that we are waiting for parts"
    calls: [{ tool: comment_on_ticket, args: { ticketNo: OPS-4, comment: We are waiting for parts. } }]

  - say: "was the firewall manual ever updated? there was a ticket"
    calls: [{ tool: search_tickets, args: { query: firewall } }]

  - say: "did the rota get sorted out? WEB-8, if I remember rightly"
    calls: [{ tool: query_ticket_status, args: { ticketNo: WEB-8 } }]

  - say: "reopen OPS-6, it broke again"
    calls: [{ tool: change_ticket_status, args: { ticketNo: OPS-6, status: Open } }]

  - say: "what did we close last week?"
    calls: [{ tool: query_closed_tickets, args: { week: last week } }]

  - say: "Lee needs a new laptop by 2024-07-01, file a low priority Request in project Office and give it to Sam"
    calls:
      - tool: create_ticket
        args:
          {
            title: New laptop for Lee,
            priority: low,
            type: Request,
            assignee: Sam,
            due: "2024-07-01",
            project: Office,
          }

  - say: "OPS-9 is not needed any more, cancel it"
    calls: [{ tool: close_ticket, args: { ticketNo: OPS-9, outcome: dropped } }]

  - say: "list the cancelled tickets with the label billing"
    calls: [{ tool: search_tickets, args: { state: dropped, label: billing } }]

  - say: "show the open tickets of project Office"
    calls: [{ tool: search_tickets, args: { state: open, project: Office } }]

  - say: "the export button on the invoices page does nothing, can you file that?"
    calls: [{ tool: create_ticket, args: { title: The export button on the invoices page does nothing } }]

  - say: "what's open on my plate?"
    calls: [{ tool: search_tickets, args: { state: open, assignee: me } }]

  - say: "is anything in the queue without an owner?"
    calls: [{ tool: search_tickets, args: { state: open, unassigned: true } }]

  - say: "remind me, is T20240311007 closed, and who has it?"
    calls: [{ tool: query_ticket_status, args: { ticketNo: T20240311007 } }]

  - say: "前台打印机卡纸了，帮忙提个单"
    calls: [{ tool: create_ticket, args: { title: 前台打印机卡纸 } }]

  - say: "OPS-8 做完了，关掉吧"
    calls:
      - tool: close_ticket
        args: { ticketNo: OPS-8, outcome: done }
        result: { ticketNo: OPS-8, status: Done }
    answer: "OPS-8 已关闭。"

  - say: "还有几个未结的单没人负责"
    calls: [{ tool: search_tickets, args: { state: open, unassigned: true } }]

  - say: "在 OPS-2 上记一笔：已联系客户"
    calls: [{ tool: comment_on_ticket, args: { ticketNo: OPS-2, comment: 已联系客户 } }]

  - say: "更新操作手册的那张工单到哪一步了"
    calls: [{ tool: search_tickets, args: { query: 操作手册 } }]

  - say: "OPS-3 解决了吗？"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: OPS-3 }
        result: { ticketNo: OPS-3, status: In Progress, assignee: Ana }
    answer: "还没有。OPS-3 正在处理中，负责人是 Ana。"
