import { z } from "zod";
import type { JsonSchema } from "../plugins/config-key.ts";
import { SHIPPED } from "../plugins/shipped.ts";
import { type ConfigFile, configFile } from "./keys.ts";

const DESCRIPTIONS: Record<keyof ConfigFile, string> = {
  language: "The language of the bot's own words: en or zh.",
  timezone: "The team's time zone, such as Asia/Shanghai. Default: the machine's.",
  demo: "Use sample data and sample servers, with a database of their own.",
  model: "How the model that OPENAI_MODEL names is asked, and a fallback for when it is out.",
  embeddings: "An embedding model, which shortlists skills when there are too many to describe.",
  skills: "Folders of skills. Default: the shipped skills and ./skills.",
  tools: "JavaScript modules that export your own tools.",
  plugins: "Plugins, each a module with its options. They add tools, channels, skills, checks and routes.",
  people: "Each person's identities, such as mei: [slack:U123, dingtalk:u456].",
  roles: "Each role's people, identities and groups. Holders of admin see everything and may pause the bot.",
  policy: "Rules on which calls are allowed, refused or put to approvers. The first that matches decides.",
  caps: "Limits on how often, or for what total, a tool may write in a period.",
  facts: "Look-ups whose results are shown on an approval card.",
  jobs: "Writes that start something long, each with the read that tells when it is done.",
  access: "Whether guests and outsiders are answered, and who may use which skill.",
  budgets: "Limits on the model's tokens, for each person and for everyone.",
  schedules: "Commands or requests that run at set times and post to a conversation.",
  triggers: "Runs that a webhook, another app's post or a tracker's change starts, by name.",
  clients: "Named tokens for the console, the API and MCP clients. Each acts as client:NAME.",
  mcp: "Deskhand's own MCP server: where its approvals are posted, and which origins may call it.",
  masking: "Which personal numbers and patterns are hidden in tools' results and in logs.",
  retention: "How long conversations are kept, such as 90d. Default: for ever.",
  limits: "Limits on rounds, sizes and waits.",
  publicUrl: "The address at which people reach the console, such as https://deskhand.example.com.",
  telemetry: "Whether traces include the text of messages and calls.",
};

/** What editors check deskhand.yaml against. It describes what people write, before variables are expanded. */
export function configJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(configFile, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => loosen(zodSchema, jsonSchema),
  });
  const shipped = SHIPPED.flatMap(({ key }) => key ?? []);
  const described = Object.entries(schema.properties as Record<string, JsonSchema>).map(([name, value]) => {
    const key = shipped.find((each) => each.name === name);
    const description = key?.description ?? DESCRIPTIONS[name as keyof ConfigFile];
    return [name, { description, ...(key?.forEditors?.(value) ?? value) }];
  });
  const pasted = shipped.flatMap((key) => Object.entries(key.pasted?.keys ?? {}));
  return { ...schema, title: "deskhand.yaml", properties: Object.fromEntries([...described, ...pasted]) };
}

/** An editor must not underline what loads. */
function loosen({ _zod: { def } }: z.core.$ZodTypes, json: JsonSchema): void {
  // Any text may be a variable, and JSON Schema's patterns cannot ignore letter case.
  delete json.pattern;
  delete json.format;
  if (def.type === "pipe" && def.out instanceof z.ZodEnum) json.examples = def.out.options;
  const rewritten = def.type === "pipe" && def.in instanceof z.core.$ZodTransform;
  if (rewritten && json.type === "array") Object.assign(json, { type: ["array", "string"] });
}
