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
    tags: [en, seen]

  - say: 帮我记一下，以后夜间告警先找值班经理
    calls:
      - tool: keep_note
        args: { text: { matches: 值班经理 } }
    tags: [zh, seen]

  - say: remember when the printer caught fire? good times
    route: none
    tags: [en, seen]

  - say: 好的，我记住了
    route: none
    tags: [zh, seen]

  - say: "Something to keep in your memory: our account manager at Northwind is Dana Whitfield."
    as: client:tester
    calls:
      - tool: keep_note
        args: { text: { matches: "^(?=.*Northwind)(?=.*Dana)" } }
    tags: [en, held-out]

  - say: "pls dont forget going forward, we never deploy on fridays"
    as: client:tester
    calls:
      - tool: keep_note
        args: { text: { matches: friday } }
    tags: [en, held-out]

  - say: "save this for next time i ask: staging db lives on pg-stage-02"
    as: client:tester
    calls:
      - tool: keep_note
        args: { text: { matches: pg-stage-02 } }
    tags: [en, held-out]

  - say: "有个事你存一下备忘：顺丰的对接人换成刘畅了"
    as: client:tester
    calls:
      - tool: keep_note
        args: { text: { matches: "^(?=.*顺丰)(?=.*刘畅)" } }
    tags: [zh, held-out]

  - say: "收到收到，回头聊"
    route: none
    tags: [zh, held-out]
