# Made-up examples for small models. No number in them is real.
examples:
  - say: "put my open tickets in a spreadsheet"
    calls:
      - tool: export_tickets
        args: { state: open, assignee: me }

  - say: "把所有工单导出来"
    calls:
      - tool: export_tickets
        result: "Started as task k3f9."
    answer: "已开始导出（任务 k3f9），完成后文件会发到这里。"

  - say: "export the closed firewall tickets"
    calls:
      - tool: export_tickets
        args: { query: firewall, state: closed }

  - say: "导出没人负责的高优先级工单"
    calls:
      - tool: export_tickets
        args: { unassigned: true, minPriority: high }
