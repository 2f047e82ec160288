# Made-up examples for small models. No number in them is real.
examples:
  - say: "put my open tickets in a spreadsheet"
    calls: [{ tool: export_tickets, args: { assignee: me, state: open } }]

  - say: "is task K3F9 done? I'm waiting for the file"
    calls: [{ tool: task_status, args: { taskId: K3F9 } }]

  - say: "a CSV of the closed firewall tickets"
    calls: [{ tool: export_tickets, args: { state: closed, query: firewall } }]

  - say: "I need the high priority tickets without an owner as an Excel sheet"
    calls: [{ tool: export_tickets, args: { minPriority: high, unassigned: true } }]

  - say: "download the tickets of project Mobile"
    calls: [{ tool: export_tickets, args: { project: Mobile } }]

  - say: "export all tickets"
    calls: [{ tool: export_tickets, result: { taskId: P8D2, state: running } }]
    answer: "The export has begun as task P8D2, and the file will be posted here."

  - say: "我负责的单导个表格"
    calls: [{ tool: export_tickets, args: { assignee: me } }]

  - say: "把所有工单导出来"
    calls: [{ tool: export_tickets, result: { taskId: T5M1, state: running } }]
    answer: "已开始导出（任务 T5M1），完成后文件会发到这里。"
