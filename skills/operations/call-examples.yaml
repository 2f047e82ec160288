# Made-up examples for small models. No number in them is real.
examples:
  - say: "what warnings are there for search?"
    calls: [{ tool: list_alerts, args: { severity: warning, service: search } }]

  - say: "tell the ops group that the deploy is done"
    calls: [{ tool: notify_group, args: { group: ops, message: The deploy is done. } }]

  - say: "show all the alerts"
    calls:
      - tool: list_alerts
        result: "7 alerts, showing 2. A-1 disk full. A-2 slow queries."
    answer: "7 alerts, showing 2:\n- A-1: disk full\n- A-2: slow queries"

  - say: "show me more alerts"
    calls: [{ tool: list_alerts, args: { page: 2 } }]

  - say: "has monitoring seen anything about memory?"
    calls: [{ tool: list_alerts, args: { query: memory } }]

  - say: "which login alerts have recovered?"
    calls: [{ tool: list_alerts, args: { service: login, status: resolved } }]

  - say: "what was alert A-17?"
    calls: [{ tool: list_alerts, args: { query: A-17 } }]

  - say: "list the active alerts"
    calls: [{ tool: list_alerts, args: { status: firing } }]

  - say: "just the ones on billing"
    calls: [{ tool: list_alerts, args: { status: firing, service: billing } }]

  - say: "what alerts came from the host web-3?"
    calls: [{ tool: list_alerts, args: { query: web-3 } }]

  - say: "is anything critical going off right now?"
    calls: [{ tool: list_alerts, args: { severity: critical, status: firing } }]

  - say: "any alerts for the mail service?"
    calls: [{ tool: list_alerts, args: { service: mail } }]

  - say: "how many are still firing on checkout at warning level?"
    calls: [{ tool: list_alerts, args: { status: firing, service: checkout, severity: warning } }]

  - say: "login 有没有已经恢复的严重告警"
    calls: [{ tool: list_alerts, args: { service: login, status: resolved, severity: critical } }]

  - say: "现在有哪些告警还在响"
    calls:
      - tool: list_alerts
        args: { status: firing }
        result: "1 alert, showing 1. A-1 disk full."
    answer: "有 1 条：A-1（disk full）。"
