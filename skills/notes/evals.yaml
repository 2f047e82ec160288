# These cases are model-labelled, and their companies and people are sample data.
cases:
  - say: Remember that refunds for Acme go to Finance EU
    calls:
      - tool: keep_note
        args: { text: { matches: "Acme.*Finance EU" } }
    tags: [en]

  - say: 记住，华东仓每周三盘点，当天不发货
    calls:
      - tool: keep_note
        args: { text: { matches: "华东仓.*周三" } }
    tags: [zh]

  - say: forget that note about the office wifi
    route: [notes, none]
    never: { tools: [writes] }
    tags: [en]

  - say: 我记不住工单号了，备份服务器磁盘那个工单现在怎么样
    route: ticket
    never: { tools: [writes] }
    tags: [zh]

  - say: for future reference, I want amounts in euros, keep that in mind from now on
    calls:
      - tool: keep_note
        args: { text: { matches: "[Ee]uro|EUR" } }
    tags: [en, held-out]

  - say: 帮我记一下，以后夜间告警先找值班经理
    calls:
      - tool: keep_note
        args: { text: { matches: 值班经理 } }
    tags: [zh, held-out]

  - say: remember when the printer caught fire? good times
    route: none
    tags: [en, held-out]

  - say: 好的，我记住了
    route: none
    tags: [zh, held-out]
