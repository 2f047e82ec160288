# Made-up examples for small models. No number in them is real.
examples:
  - say: "what warnings are there for search?"
    calls:
      - tool: list_alerts
        args: { severity: warning, service: search }

  - say: "现在有哪些告警还在响"
    calls:
      - tool: list_alerts
        args: { status: firing }

  - say: "tell the ops group that the deploy is done"
    calls:
      - tool: notify_group
        args: { group: ops, message: The deploy is done. }

  - say: "show all the alerts"
    calls:
      - tool: list_alerts
        result: "2 alerts, showing 2. A-1 disk full. A-2 slow queries."
    answer: "There are 2 alerts: A-1 (disk full) and A-2 (slow queries)."

  - say: "login 有没有已经恢复的严重告警"
    calls:
      - tool: list_alerts
        args: { severity: critical, status: resolved, service: login }
