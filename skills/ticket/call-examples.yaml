# Made-up examples for small models. No number in them is real.
examples:
  - say: "OPS-5 是什么情况"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: OPS-5 }

  - say: "which urgent tickets are still open?"
    calls:
      - tool: search_tickets
        args: { state: open, minPriority: urgent }

  - say: "前台打印机卡纸了，帮忙提个单"
    calls:
      - tool: create_ticket
        args: { title: 前台打印机卡纸 }

  - say: "anything about the firewall?"
    calls:
      - tool: search_tickets
        args: { query: firewall }

  - say: "OPS-8 做完了，关掉吧"
    calls:
      - tool: close_ticket
        args: { ticketNo: OPS-8 }
        result: "OPS-8 is closed."
    answer: "OPS-8 已关闭。"

  - say: "what's open on my plate?"
    calls:
      - tool: search_tickets
        args: { state: open, assignee: me }

  - say: "reopen OPS-6, it broke again"
    calls:
      - tool: change_ticket_status
        args: { ticketNo: OPS-6, status: Open }

  - say: "还有几个未结的单没人负责"
    calls:
      - tool: search_tickets
        args: { state: open, unassigned: true }

  - say: "OPS-9 is not needed any more, cancel it"
    calls:
      - tool: close_ticket
        args: { ticketNo: OPS-9, outcome: dropped }

  - say: "在 OPS-2 上记一笔：已联系客户"
    calls:
      - tool: comment_on_ticket
        args: { ticketNo: OPS-2, comment: 已联系客户 }

  - say: "what did we close last week?"
    calls:
      - tool: query_closed_tickets
        args: { week: last week }

  - say: "the mail server is down, log it as urgent"
    calls:
      - tool: create_ticket
        args: { title: The mail server is down, priority: urgent }

  - say: "OPS-3 解决了吗？"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: OPS-3 }
        result: "OPS-3: In Progress, with Ana."
    answer: "还没有。OPS-3 正在处理中，负责人是 Ana。"

  - say: "T20240311007 是谁负责的"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: T20240311007 }

  - say: "any news on WEB-21?"
    calls:
      - tool: query_ticket_status
        args: { ticketNo: WEB-21 }
        result: "WEB-21: Open, with Sam."
    answer: "WEB-21 is still open, and Sam has it."
