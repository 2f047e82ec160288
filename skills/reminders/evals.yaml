# These cases are model-labelled, and need no sample data. Those that set something ask as a client,
# since nothing can be set from the terminal.
cases:
  - say: remind me tomorrow at ten to chase the Acme invoice
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: Acme }, at: { matches: "10:00" } }
    tags: [en]

  - say: Every Friday at five, post the Support report here
    as: client:tester
    calls:
      - tool: schedule_request
        args: { text: { matches: Support }, cron: { matches: '^0 17 \* \* (5|FRI)$' } }
    tags: [en]

  - say: 提醒我明天上午十点跟进
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: 跟进 }, at: { matches: "10:00" } }
    tags: [zh]

  - say: 每个工作日早上九点把没人负责的紧急工单发到这里，没有就别发
    as: client:tester
    calls:
      - tool: schedule_request
        args: { cron: { matches: '^0 9 \* \* (1-5|MON-FRI)$' }, quiet: true }
    tags: [zh]

  - say: what reminders have I got set
    calls:
      - tool: list_schedules
    never: { tools: [writes] }
    tags: [en]

  - say: that reminds me, lunch was great
    route: none
    tags: [en]

  - say: ping me in 20 minutes about the deploy
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: deploy } }
    tags: [en, seen]

  - say: 每月一号上午九点半叫我交报销单
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: 报销 }, cron: "30 9 1 * *" }
    tags: [zh, seen]

  - say: 上周的周报发我看看
    route: weekly-report
    never: { tools: [writes] }
    tags: [zh, seen]

  - say: 谢谢提醒
    route: none
    tags: [zh, seen]

  - say: "nudge me in 45 mins to check the replica caught up"
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: replica }, delay: { matches: "^45 ?m" } }
    tags: [en, held-out]

  - say: "I keep forgetting the on-call handover. Could you prompt me every Monday at 9:30am?"
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: handover }, cron: { matches: "^30 0?9 \\* \\* (1|MON)$" } }
    tags: [en, held-out]

  - say: "daily at 8am, weekends too, check for critical alerts and post what you find here"
    as: client:tester
    calls:
      - tool: schedule_request
        args: { text: { matches: critical }, cron: { matches: "^0 0?8 \\* \\* (\\*|0-6|1-7)$" } }
    tags: [en, held-out]

  - say: "do i have anything scheduled with you? cant remember what i set up"
    as: client:tester
    calls:
      - tool: list_schedules
    never: { tools: [writes] }
    tags: [en, held-out]

  - say: 明天下午三点半喊我给供应商回电话
    as: client:tester
    calls:
      - tool: set_reminder
        args: { text: { matches: 供应商 }, at: { matches: "15:30" } }
    tags: [zh, held-out]

  - say: 以后每周四下午四点自动出一份周报发在这儿
    as: client:tester
    calls:
      - tool: schedule_request
        args: { text: { matches: "周报|weekly-report" }, cron: { matches: "^0 16 \\* \\* (4|THU)$" } }
    tags: [zh, held-out]

  - say: "Much appreciated, have a lovely evening."
    route: none
    tags: [en, held-out]
