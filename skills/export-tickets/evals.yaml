# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: need a csv of everything still open
    calls:
      - tool: export_tickets
        args: { state: open }
    tags: [en]

  - say: 已经关掉的工单拉个 Excel 给我，领导要看
    calls:
      - tool: export_tickets
        args: { state: { matches: "^(closed|done|已结|已完成)$" } }
    tags: [zh]

  - say: how many tickets are open right now? just the number, no file
    route: ticket
    calls:
      - tool: search_tickets
        args: { state: open }
    never: { tools: [export_tickets] }
    tags: [en]

  - say: 哈哈哈 可以可以
    route: none
    tags: [zh]

  - say: dump the vpn tickets into a spreadsheet
    calls:
      - tool: export_tickets
        args: { query: vpn }
    tags: [en, seen]

  - say: 我名下的单子导一份出来
    calls:
      - tool: export_tickets
        args: { assignee: me }
    tags: [zh, seen]

  - say: 财务系统导出报表一直报错，提个工单
    route: ticket
    calls:
      - tool: create_ticket
        args: { title: { matches: 导出|报表 } }
    tags: [zh, seen]

  - say: nice one, cheers
    route: none
    tags: [en, seen]

  - say: "Audit would like a spreadsheet of all tickets with the security label. Can you produce one?"
    calls:
      - tool: export_tickets
        args: { label: security }
    tags: [en, held-out]

  - say: "tickets nobody owns -> csv"
    calls:
      - tool: export_tickets
        args: { unassigned: true }
    tags: [en, held-out]

  - say: "i want to pivot the SHOP project's tickets in google sheets, gimme a file"
    calls:
      - tool: export_tickets
        args: { project: SHOP }
    tags: [en, held-out]

  - say: [文档里退货期限是多少天, "另外把高优先级及以上的工单下载成 CSV 给我"]
    calls:
      - tool: export_tickets
        args: { minPriority: high }
    tags: [zh, held-out]
