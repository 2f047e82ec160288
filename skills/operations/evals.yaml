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
    tags: [en, seen]

  - say: 监控上严重级别的有哪些
    calls:
      - tool: list_alerts
        args: { severity: critical }
    tags: [zh, seen]

  - say: disk alerts are way too noisy, raise a ticket to tune the threshold
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Dd]isk|[Tt]hreshold" } }
    tags: [en, seen]

  - say: 终于下班了，明天见
    route: none
    tags: [zh, seen]

  - say: "customers say they can't sign in. is monitoring showing anything for the login service?"
    calls:
      - tool: list_alerts
        args: { service: login }
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: "warning level alerts only pls"
    calls:
      - tool: list_alerts
        args: { severity: warning }
    tags: [en, held-out]

  - say: "Which alerts on the search service have already cleared?"
    calls:
      - tool: list_alerts
        args: { service: search, status: resolved }
    tags: [en, held-out]

  - say: "starting my shift, list the alrets that are still active"
    calls:
      - tool: list_alerts
        args: { status: firing }
    tags: [en, held-out]

  - say: "total number of critical alerts, resolved ones included?"
    calls:
      - tool: list_alerts
        args: { severity: critical, status: null }
    says: ["35"]
    tags: [en, held-out]

  - say: ["list the alerts for the orders service", "same but for gateway"]
    calls:
      - tool: list_alerts
        args: { service: gateway }
    tags: [en, held-out]

  - say: "发版前确认下，orders 服务有正在响的告警没"
    calls:
      - tool: list_alerts
        args: { service: orders }
    tags: [zh, held-out]

  - say: 已经恢复的那些报警列一下
    calls:
      - tool: list_alerts
        args: { status: resolved }
    tags: [zh, held-out]

  - say: "login 服务 critical 的告警给我瞅瞅"
    calls:
      - tool: list_alerts
        args: { service: login, severity: critical }
    tags: [zh, held-out]

  - say: "two coffees in and finally feeling alert"
    route: none
    tags: [en, held-out]

  - say: "咖啡机前面排队的人比告警还多，笑死"
    route: none
    tags: [zh, held-out]
