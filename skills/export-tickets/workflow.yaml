inputs:
  - { name: state, required: false, pattern: all|open|closed|done|dropped|全部|未结|已结|已完成|已取消 }
  - { name: keywords, required: false }
steps:
  - tool: export_tickets
    args: { state: "{{ input.state }}", query: "{{ input.keywords }}" }
