inputs:
  - { name: task }
steps:
  - tool: task_status
    args: { taskId: "{{ input.task }}" }
