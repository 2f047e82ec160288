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
    tags: [zh, seen]

  - say: "Triage this alert. [RESOLVED] Disk usage on orders-1 is back under 85%"
    route: [alert-triage, none]
    never: { tools: [writes] }
    tags: [en, seen]

  - say: is there a ticket about the backup server
    route: ticket
    tags: [en, seen]

  - say: 今晚不用值班，太好了
    route: none
    tags: [zh, seen]

  - say: 'PagerDuty just woke me with this: "CRITICAL payments-2 payment callbacks time out, p99 41s since 03:10". where do i even start'
    calls:
      - tool: find_related_tickets
        args: { text: { matches: callback } }
      - tool: comment_on_ticket
        args: { ticketNo: T20250615001 }
    tags: [en, held-out]

  - say: "[WARNING] mail-relay-1: outbound SMTP bounce rate at 22% for 15m\n\ncan you look into this one"
    calls:
      - tool: find_related_tickets
        args: { text: { matches: "smtp|bounce|mail" } }
    tags: [en, held-out]

  - say: "is this something we know about, and what should be done?"
    with:
      - kind: quotation
        author: Alertmanager
        parts: [{ kind: text, text: "[FIRING] backup-1: free space on the backup server is below 4%" }]
    calls:
      - tool: find_related_tickets
        args: { text: { matches: backup } }
    tags: [en, held-out]

  - say: "pls triage: [OK] Test notification from Grafana, contact point ops-pager. No action is required."
    route: [alert-triage, none]
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "【P1告警】kafka-2 消费延迟超过 20 万条，已持续 10 分钟。这个该咋办"
    calls:
      - tool: find_related_tickets
        args: { text: { matches: "kafka|消费|consumer" } }
    tags: [zh, held-out]

  - say: "帮忙研判一下这条，要不要跟进"
    with:
      - kind: quotation
        author: 监控机器人
        parts: [{ kind: text, text: "[严重] redis-1 连接数已达上限，新连接被拒绝" }]
    calls:
      - tool: find_related_tickets
        args: { text: { matches: "redis|连接|connection" } }
    tags: [zh, held-out]
