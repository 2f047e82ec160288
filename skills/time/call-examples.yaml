# Made-up examples for small models. No number in them is real.
examples:
  - say: "what time is it in Chicago?"
    calls: [{ tool: get_current_time, args: { timezone: America/Chicago }, result: "Monday 00:05" }]
    answer: "It is 00:05 on Monday in Chicago."

  - say: "are our colleagues in Mumbai awake yet?"
    calls: [{ tool: get_current_time, args: { timezone: Asia/Kolkata } }]

  - say: "首尔现在几点"
    calls: [{ tool: get_current_time, args: { timezone: Asia/Seoul }, result: "Monday 14:05" }]
    answer: "首尔现在是星期一 14:05。"
