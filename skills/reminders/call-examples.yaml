# Made-up examples for small models. No number in them is real.
examples:
  - say: "nudge me in 2 hours to call Ana"
    calls: [{ tool: set_reminder, args: { text: Call Ana, delay: 2 hours }, result: Set. }]
    answer: "The reminder is set."

  - say: "every Monday at 8, post the open tickets here"
    calls: [{ tool: schedule_request, args: { text: List the open tickets, cron: "0 8 * * 1" } }]

  - say: "what have I got set up with you?"
    calls:
      - tool: list_schedules
        result: { schedules: [{ id: B4Q9, text: Water the plants, when: Every Monday at 09:00 }] }
        note: "They want only the list."
    answer: "You have one reminder: Water the plants, every Monday at 09:00."

  - say: "cancel my standup reminder"
    calls:
      - tool: list_schedules
        result: { schedules: [{ id: S7K2, text: Join the standup, state: active }] }
        note: "They wrote 'standup', which is S7K2."
      - { tool: change_schedule, args: { id: S7K2, action: delete } }

  - say: "I mustn't forget the bank, give me a shout in 10 min"
    calls: [{ tool: set_reminder, args: { text: Call the bank, delay: 10 minutes } }]

  - say: "reminder on Fridays at 9am Tokyo time: send the invoices"
    calls:
      [{ tool: set_reminder, args: { text: Send the invoices, cron: "0 9 * * 5", timezone: Asia/Tokyo } }]

  - say: "check for overdue tickets on weekdays at 5:30pm, and only tell me if there are any"
    calls:
      [
        {
          tool: schedule_request,
          args: { text: List the overdue tickets, cron: "30 17 * * 1-5", quiet: true },
        },
      ]

  - say: "put the daily digest on hold"
    calls:
      - tool: list_schedules
        result:
          { schedules: [{ id: B4Q9, text: Water the plants }, { id: D2W6, text: Post the daily digest }] }
        note: "They wrote 'daily digest', which is D2W6."
      - { tool: change_schedule, args: { id: D2W6, action: pause } }

  - say: "on Wednesdays at 3pm, tell me to do the rota"
    calls: [{ tool: set_reminder, args: { text: Do the rota, cron: "0 15 * * 3" } }]

  - say: "[Sent on Monday 2024-06-03 09:12.] ping me tomorrow at 4pm about the contract"
    calls: [{ tool: set_reminder, args: { text: The contract, at: "2024-06-04 16:00" } }]

  - say: "每个工作日上午十点把未结工单发到群里"
    calls: [{ tool: schedule_request, args: { text: 列出未结工单, cron: "0 10 * * 1-5" } }]

  - say: "每个工作日下午六点提醒我写日报"
    calls: [{ tool: set_reminder, args: { text: 写日报, cron: "0 18 * * 1-5" }, result: Set. }]
    answer: "已设好提醒。"

  - say: "[Sent on Monday 2024-06-03 09:12.] 明天下午三点提醒我开会"
    calls: [{ tool: set_reminder, args: { text: 开会, at: "2024-06-04 15:00" } }]
