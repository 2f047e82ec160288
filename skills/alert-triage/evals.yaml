# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: "triage this: [FIRING] payment callbacks are timing out on payments-1, 12% over 30s"
    calls:
      - tool: find_related_tickets
      - tool: comment_on_ticket
        args: { ticketNo: T20250615001 }
    tags: [en]

  - say: 刚收到报警：payments-1 支付回调大量超时，帮忙看看怎么处理
    calls:
      - tool: find_related_tickets
    tags: [zh]

  - say: "got paged, what now? CRITICAL search-2: index replication lag is 45 minutes"
    calls:
      - tool: find_related_tickets
      - tool: create_ticket
        args: { title: { matches: "[Rr]eplication|lag" } }
    tags: [en]

  - say: what is firing?
    route: operations
    tags: [en]

  - say: 现在都有啥在报警
    route: operations
    tags: [zh]

  - say: 排查下这条：[严重] gateway-3 证书已过期，握手全部失败
    calls:
      - tool: find_related_tickets
      - tool: create_ticket
        args: { title: { matches: "证书" } }
    tags: [zh, held-out]

  - say: "Triage this alert. [RESOLVED] Disk usage on orders-1 is back under 85%"
    route: [alert-triage, none]
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: is there a ticket about the backup server
    route: ticket
    tags: [en, held-out]

  - say: 今晚不用值班，太好了
    route: none
    tags: [zh, held-out]
