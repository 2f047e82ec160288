import { type ChatRequest, calls, says } from "./model-stand-in.ts";

/** Skills that need no model: a list of payments, a choice, and a form. */
export const COUNTER = {
  "skills/settle/SKILL.md": "---\nname: settle\ndescription: Pay several.\ntools: [pay]\n---\nPay.",
  "skills/settle/workflow.yaml": `inputs: [{ name: names }]
steps:
  - for: input.names.split(" ")
    do: [{ tool: pay, args: { to: "{{ item }}", amount: 10 } }]
`,
  "skills/which/SKILL.md": "---\nname: which\ndescription: Ask which.\n---\nAsk.",
  "skills/which/workflow.yaml": `steps:
  - { id: it, ask: { question: Which order?, choices: [Kettle, Toaster] } }
  - reply: "You chose {{ steps.it.answer }}."
`,
  "skills/claim/SKILL.md": "---\nname: claim\ndescription: Ask for details.\n---\nAsk.",
  "skills/claim/workflow.yaml": `steps:
  - id: it
    ask:
      question: What happened?
      fields:
        - { name: cause, label: Cause, choices: [Late, Broken] }
        - { name: amount, label: Amount, type: number }
  - reply: "{{ steps.it.cause }}, for {{ steps.it.amount }}."
`,
};

export const SALES = `region,total\n${"North,2\nSouth,3\n".repeat(20)}`;

/** Sends back the table that came with the message. */
export function returningModel({ messages }: ChatRequest) {
  const { role, content } = messages.at(-1);
  const [, id] = /"stored":"(\w+)"/.exec(content) ?? [];
  return role === "user" && id ? calls("send_spreadsheet", { id, name: "销售" }) : says("Here it is.");
}
