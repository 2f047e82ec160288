export const TOKEN_VARIABLE = "DESKHAND_ADMIN_TOKEN";

const CLIENT = `clients:
  admin:
    token: \${${TOKEN_VARIABLE}}`;

/** Without a token to name, the client is left as an example, since an unset variable is an error. */
export function starterConfig(schema: string, hasToken: boolean): string {
  return `# yaml-language-server: $schema=${schema}

## Every key is optional. To use an example, remove the "# " from its lines, then run \`deskhand doctor\`.
## Secrets go in .env, and are named here as \${NAME}.

## The language of the bot's own words: en or zh.
language: en

## The team's time zone, where it is not this machine's.
# timezone: Asia/Shanghai

## Your tracker: jira, redmine, github, gitlab or linear. Jira Cloud also needs the token's email.
# trackers:
#   ops:
#     kind: redmine
#     url: https://redmine.example.com
#     token: \${TRACKER_TOKEN}
#     projects: [ops]

## How the model named in .env is asked. Use toolCalling: json for one that cannot call tools.
# model:
#   temperature: 0.2
#   toolCalling: native
#   fallback:
#     name: my-local-model
#     baseUrl: http://127.0.0.1:8081/v1

## An embedding model, which shortlists skills when there are very many.
# embeddings:
#   model: text-embedding-3-small

## Tokens that sign in to the console. This one acts as client:admin.
${hasToken ? CLIENT : CLIENT.replace(/^/gm, "# ")}

## Admins see every run, and may pause the bot.
roles:
  admin: [client:admin]
  # finance: [slack:U012AB3CD, slack:group:S012AB3CD]

## Someone with several accounts is one person, and so cannot approve their own request from another.
## An account in a tracker, such as ops:mchen, says who "me" is there when no e-mail address does.
# people:
#   mei: [slack:U012AB3CD, dingtalk:u456]

## With no rule, reads run at once and a write waits for a yes from whoever asked.
# policy:
#   - tool: assign_ticket
#     approvers: [admin]
#     expiresIn: 24h

## MCP servers. Entries pasted from Claude, Cursor or VS Code work too.
# mcpServers:
#   shop:
#     url: http://127.0.0.1:8080/mcp
#     readOnly: [get_order_details]
#   notion:
#     url: https://mcp.notion.com/mcp
#     signIn: each # Everyone signs in with their own account. With shared, an admin does for all.

## REST APIs. Each chosen operation of the OpenAPI document becomes a tool.
# apis:
#   billing:
#     openapi: ./billing.yaml
#     url: http://127.0.0.1:8081
#     operations: [getInvoice, voidInvoice]

## A folder of documents to answer from.
# knowledge:
#   folder: ./docs

## The weekly report, on Fridays at 17:00.
# schedules:
#   - cron: "0 17 * * 5"
#     run: /weekly-report
#     to: slack:C012AB3CD
#     as: slack:U012AB3CD

## Triage what Alertmanager or Grafana posts to /hooks/alerts, with the token as a bearer token.
# triggers:
#   alerts:
#     token: \${ALERTS_TOKEN}
#     when: 'body.status == "firing"'
#     key: body.groupKey
#     run: /alert-triage
#     to: slack:C012AB3CD
#     as: slack:U012AB3CD

## Groups that the bot may notify.
# notify:
#   ops: slack:C012AB3CD

## Where people's browsers reach the bot, for links to the console and for the return from a sign-in.
# publicUrl: https://deskhand.example.com

## How long conversations are kept.
# retention: 90d
`;
}

export function starterEnv(token: string, secretKey: string): string {
  return `## Secrets. Keep this file out of version control.

## Signs in to the console as an admin.
${TOKEN_VARIABLE}=${token}

## Encrypts people's sign-ins to other services. Keep a copy, apart from your backups.
DESKHAND_SECRET_KEY=${secretKey}

## A model behind any OpenAI-compatible API. Commands such as /hello work without one.
# OPENAI_BASE_URL=
# OPENAI_API_KEY=
# OPENAI_MODEL=

## The API token of the tracker that deskhand.yaml names.
# TRACKER_TOKEN=

## What a trigger's sender proves itself with, such as the output of openssl rand -hex 32.
# ALERTS_TOKEN=

## Slack: create the app from \`deskhand slack manifest\`, then copy its xoxb- and xapp- tokens.
# SLACK_BOT_TOKEN=
# SLACK_APP_TOKEN=

## DingTalk: from the app's credentials page (凭证与基础信息).
# DINGTALK_CLIENT_ID=
# DINGTALK_CLIENT_SECRET=

## Postgres, as postgres://user:password@host/database. Without it, data is kept in .deskhand/.
# DATABASE_URL=
`;
}

export const STARTER_SKILL = `---
name: hello
description: Greet someone and tell them the team's time. Use for "hello" or "你好".
metadata:
  help-zh: 打个招呼，并告知团队所在时区的时间。
tools:
  - get_current_time
---

Call \`get_current_time\`, then greet the person and tell them the time, in one sentence.
`;

export const STARTER_WORKFLOW = `# /hello runs these steps, with no model. Edits take effect while the bot runs.
steps:
  - id: clock
    tool: get_current_time
  - reply:
      en: Hello, {{ user.name }}. It is {{ steps.clock.time }} on {{ steps.clock.date }}.
      zh: "{{ user.name }}，你好。现在是 {{ steps.clock.date }} {{ steps.clock.time }}。"
`;
