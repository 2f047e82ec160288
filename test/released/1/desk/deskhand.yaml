# Sample data: an operator's config, with made-up people.
language: en
timezone: Asia/Shanghai
tools: [./tools.mjs]
mcpServers:
  shop: { command: node, args: [./shop.mjs], cwd: "${workspaceFolder}", timeout: 2m }
model: { temperature: 0.2, maxTokens: 2000 }
dingtalk: { replies: stream, cards: true, monthlyCalls: 5000, forgetAfter: 2h }

clients:
  mei: { token: token-of-mei }
  omar: { token: token-of-omar }
mcp: { approvalsIn: "slack:C1" }

people:
  mei: [slack:U1, dingtalk:u100, client:mei]
  omar: [slack:U2, client:omar]
  priya: [slack:U4]
roles:
  admin: [omar]
  finance: [omar, priya]
policy:
  - { tool: pay, when: "double(args.amount) > 10000.0", action: refuse, reason: Use the finance system. }
  - { tool: pay, when: "double(args.amount) > 500.0", approvers: [finance], quorum: 2, name: Large payments }
  - { tool: pay, when: 'args.to == "lapsing"', expiresIn: 1h }
  - { tool: grant, action: allow }
caps:
  - { tool: grant, per: 30d, count: 1 }
facts:
  - { tool: shop__refund, from: balance, args: { account: args.to }, show: { Balance: result.balance } }
access: { guests: false, outsiders: false }
budgets: { per: 24h, person: 500000 }

schedules:
  - { cron: "${DAILY}", run: /statement scheduled, to: "slack:C2", as: mei, timezone: UTC }
notify: { ops: "slack:C2" }
masking: { patterns: ['VIP-\d{6}'] }
retention: ${RETENTION:-90d}
limits: { approval: 72h, messagesPerMinute: 200, toolCall: 10m, modelSilence: 10m, modelReply: 10m }
telemetry: { content: false }
