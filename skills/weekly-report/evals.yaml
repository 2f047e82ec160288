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
    tags: [en, held-out]

  - say: 一会儿开周会，把组里这周干的活儿汇总一下
    calls:
      - tool: weekly_report
    tags: [zh, held-out]

  - say: I'd like to report a broken badge reader at the front door
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: "[Bb]adge" } }
    tags: [en, held-out]

  - say: 周末愉快！
    route: none
    tags: [zh, held-out]
