inputs: [{ name: account }]
steps:
  - { tool: history, args: { account: "{{ input.account }}" } }
