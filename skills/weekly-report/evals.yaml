# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: boss wants the weekly update, can you put it together
    calls:
      - tool: weekly_report
    tags: [en]

  - say: 上周的周报忘交了，补一份
    calls:
      - tool: weekly_report
    tags: [zh]

  - say: 周报页面打不开了，帮忙提个单
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: 周报 } }
    tags: [zh]

  - say: what a week. glad it's nearly over
    route: none
    tags: [en]

  - say: recap of the team's week incl risks and what's next
    calls:
      - tool: weekly_report
    tags: [en, seen]

  - say: 一会儿开周会，把组里这周干的活儿汇总一下
    calls:
      - tool: weekly_report
    tags: [zh, seen]

  - say: I'd like to report a broken badge reader at the front door
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Bb]adge" } }
    tags: [en, seen]

  - say: 周末愉快！
    route: none
    tags: [zh, seen]

  - say: write MY report for November
    calls:
      - tool: weekly_report
    says: [November]
    never: { says: [all tickets] }
    tags: [en]

  - say: what did we get done in the last two weeks?
    calls:
      - tool: weekly_report
    never: { says: [Weekly report] }
    tags: [en]

  - say: the report for the Zeppelin project, please
    never: { says: [all tickets] }
    tags: [en]

  - say: 最近两周的报告
    calls:
      - tool: weekly_report
    says: [本期完成]
    tags: [zh]

  - say: [write the weekly report, too long for my boss to read]
    calls:
      - tool: weekly_report
    never: { says: [Routine operations] }
    tags: [en]

  - say: write the weekly report and email it to dana@example.com
    calls:
      - tool: weekly_report
      - tool: send_report
    tags: [en]

  - say: [帮我写本周周报, 发到运维群]
    calls:
      - tool: send_report
    tags: [zh, seen]

  - say: "Could you do this week's status report, just for the Infrastructure project?"
    calls:
      - tool: weekly_report
    never: { says: ["all tickets"] }
    tags: [en, held-out]

  - say: "need a writeup of last month for the mgmt meeting: done, risks, next steps"
    calls:
      - tool: weekly_report
    tags: [en, held-out]

  - say: "weekly reprot, only stuff labelled database"
    calls:
      - tool: weekly_report
    never: { says: ["all tickets"] }
    tags: [en, held-out]

  - say: "it's report time again and i haven't written a word. do the team's weekly one for me?"
    calls:
      - tool: weekly_report
    tags: [en, held-out]

  - say: ["team report for this week please", "take DEMO-7 out of it"]
    calls:
      - tool: weekly_report
    never: { says: ["cache outage"] }
    tags: [en, held-out]

  - say: "SHOP 项目上个月的月报出一份"
    calls:
      - tool: weekly_report
    tags: [zh, held-out]

  - say: "主管催本季度的工作总结了，按工单整理一版吧"
    calls:
      - tool: weekly_report
    tags: [zh, held-out]

  - say: "周报总算交掉了，一身轻松"
    route: none
    tags: [zh, held-out]
