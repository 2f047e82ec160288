inputs:
  - { name: words }
steps:
  - tool: search_docs
    args: { query: "{{ input.words }}" }
