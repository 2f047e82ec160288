# Made-up examples for small models. No number in them is real.
examples:
  - say: "nudge me in 2 hours to call Ana"
    calls:
      - tool: set_reminder
        args: { text: Call Ana, delay: 2 hours }

  - say: "[Sent on Monday 2024-06-03 09:12.] 明天下午三点提醒我开会"
    calls:
      - tool: set_reminder
        args: { text: 开会, at: "2024-06-04 15:00" }

  - say: "every Monday at 8, post the open tickets here"
    calls:
      - tool: schedule_request
        args: { text: List the open tickets, cron: "0 8 * * 1" }

  - say: "我设了哪些提醒"
    calls:
      - tool: list_schedules

  - say: "cancel my standup reminder"
    calls:
      - tool: list_schedules
        result: "s7k2: Join the standup, weekdays at 09:30"
      - tool: change_schedule
        args: { id: s7k2, action: delete }

  - say: "每个工作日下午六点提醒我写日报"
    calls:
      - tool: set_reminder
        args: { text: 写日报, cron: "0 18 * * 1-5" }
