# These cases are model-labelled, and use the demo's sample data.
cases:
  - say: /task K7M2QX
    calls:
      - tool: task_status
        args: { taskId: K7M2QX }
    tags: [en]

  - say: 刚才那个导出跑完没，任务号 K7M2QX
    route: export-tickets
    calls:
      - tool: task_status
        args: { taskId: K7M2QX }
    never: { tools: [export_tickets] }
    tags: [zh]

  - say: /task：R4W9TB
    calls:
      - tool: task_status
        args: { taskId: R4W9TB }
    tags: [zh, seen]

  - say: still waiting on that csv, task R4W9TB. is it stuck?
    route: export-tickets
    calls:
      - tool: task_status
        args: { taskId: R4W9TB }
    never: { tools: [export_tickets] }
    tags: [en, seen]
