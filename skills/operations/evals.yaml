# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: anything critical going off on gateway?
    calls:
      - tool: list_alerts
        args: { severity: critical, service: gateway }
    tags: [en]

  - say: 看下 payments 还有没有没恢复的报警
    calls:
      - tool: list_alerts
        args: { service: payments, status: firing }
    tags: [zh]

  - say: [show me the alerts, next page]
    calls:
      - tool: list_alerts
        args: { page: 2 }
    tags: [en]

  - say: 告警和事件这两个词有啥区别，一句话说下
    route: [none, docs]
    tags: [zh]

  - say: how many alerts are still firing
    calls:
      - tool: list_alerts
        args: { status: firing }
    says: ["18"]
    tags: [en, held-out]

  - say: 监控上严重级别的有哪些
    calls:
      - tool: list_alerts
        args: { severity: critical }
    tags: [zh, held-out]

  - say: disk alerts are way too noisy, raise a ticket to tune the threshold
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Dd]isk|[Tt]hreshold" } }
    tags: [en, held-out]

  - say: 终于下班了，明天见
    route: none
    tags: [zh, held-out]
