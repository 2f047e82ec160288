inputs: [{ name: account }]
steps:
  - { id: read, tool: balance, args: { account: "{{ input.account }}" } }
  - reply: "The balance of {{ input.account }} is {{ steps.read.balance }}."
