# With no week given, the tool looks for one in the message.
whenRouted: true
inputs:
  - { name: week, required: false }
steps:
  - tool: weekly_report
    args: { week: "{{ input.week }}" }
