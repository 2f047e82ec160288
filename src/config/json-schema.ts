import { z } from "zod";
import { type ConfigFile, configFile } from "./keys.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

const DESCRIPTIONS: Record<keyof ConfigFile, string> = {
  language: "The language of the bot's own words: en or zh.",
  timezone: "The team's time zone, such as Asia/Shanghai. Default: the machine's.",
  demo: "Use sample data and sample servers, with a database of their own.",
  model: "How the model that OPENAI_MODEL names is asked, and a fallback for when it is out.",
  embeddings: "An embedding model, which shortlists skills when there are too many to describe.",
  skills: "Folders of skills. Default: the shipped skills and ./skills.",
  tools: "JavaScript modules that export your own tools.",
  mcpServers: "MCP servers by name, each with a command to start or a url to reach.",
  people: "Each person's identities, such as mei: [slack:U123, dingtalk:u456].",
  roles: "Each role's people, identities and groups. Holders of admin see everything and may pause the bot.",
  policy: "Rules on which calls are allowed, refused or put to approvers. The first that matches decides.",
  caps: "Limits on how often, or for what total, a tool may write in a period.",
  facts: "Look-ups whose results are shown on an approval card.",
  access: "Whether guests and outsiders are answered, and who may use which skill.",
  budgets: "Limits on the model's tokens, for each person and for everyone.",
  schedules: "Commands or requests that run at set times and post to a conversation.",
  clients: "Named tokens for the console, the API and MCP clients. Each acts as client:NAME.",
  mcp: "Deskhand's own MCP server: where its approvals are posted, and which origins may call it.",
  notify: "The groups that the bot may notify, each a Slack channel or a DingTalk robot.",
  knowledge: "The folder of documents that the bot searches.",
  weather: "Turns on the weather tools, which send place names to Open-Meteo.",
  email: "The SMTP server and the sender for email.",
  masking: "Which personal numbers and patterns are hidden in tools' results and in logs.",
  retention: "How long conversations are kept, such as 90d. Default: for ever.",
  dingtalk: "DingTalk's cards, streaming and monthly quota. Its keys go in .env.",
  limits: "Limits on rounds, sizes and waits.",
  publicUrl: "The address at which people reach the console, such as https://deskhand.example.com.",
  telemetry: "Whether traces include the text of messages and calls.",
};

const GROUP: JsonSchema = {
  type: ["string", "object"] as never,
  properties: { webhook: { type: "string" }, secret: { type: "string" } },
  additionalProperties: false,
};

/** What editors check deskhand.yaml against. It describes what people write, before variables are expanded. */
export function configJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(configFile, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => loosen(zodSchema, jsonSchema),
  });
  const keys = schema.properties as Record<keyof ConfigFile, JsonSchema>;
  const described = Object.entries(keys).map(([key, value]) => [
    key,
    {
      description: DESCRIPTIONS[key as keyof ConfigFile],
      ...value,
      ...(key === "notify" && { additionalProperties: GROUP }),
    },
  ]);
  const pasted = {
    servers: { description: "As mcpServers, pasted from VS Code.", $ref: "#/properties/mcpServers" },
    inputs: { description: "Ignored. It may come with servers pasted from VS Code." },
  };
  return { ...schema, title: "deskhand.yaml", properties: { ...Object.fromEntries(described), ...pasted } };
}

/** An editor must not underline what loads. */
function loosen({ _zod: { def } }: z.core.$ZodTypes, json: JsonSchema): void {
  // Any text may be a variable, and JSON Schema's patterns cannot ignore letter case.
  delete json.pattern;
  delete json.format;
  if (def.type === "pipe" && def.out instanceof z.ZodEnum) json.examples = def.out.options;
  const rewritten = def.type === "pipe" && def.in instanceof z.core.$ZodTransform;
  if (rewritten && json.type === "array") Object.assign(json, { type: ["array", "string"] });
  if (json.properties?.warnings) {
    // A server's entry, which may hold other hosts' keys. `warnings` is not for people to write.
    const { warnings: _, ...written } = json.properties;
    json.properties = { ...written, timeout: { anyOf: [{ type: "string" }, { type: "number" }] } };
    delete json.required;
    delete json.additionalProperties;
  }
}
