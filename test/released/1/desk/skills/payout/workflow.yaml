inputs: [{ name: account }]
steps:
  - { id: read, tool: balance, args: { account: "{{ input.account }}" } }
  - { tool: pay, args: { to: "{{ input.account }}", amount: "{{ int(steps.read.balance) / 10 }}" } }
  - reply: "Finished with {{ input.account }}, which had {{ steps.read.balance }}."
