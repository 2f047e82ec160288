import { z } from "zod";
import { expressionsOver } from "../../expressions/expression.ts";
import { duration } from "../../runtime/duration.ts";
import { paceKeys } from "../../tools/job.ts";

export const REQUESTER = "requester";
export const ADMIN = "admin";

const overCall = expressionsOver({
  args: "map",
  user: { id: "string", name: "string", email: "string", person: "string", roles: "list<string>" },
  skill: "string",
  effect: "string",
  now: "google.protobuf.Timestamp",
});
const overArgs = expressionsOver({ args: "map" });
const overResult = expressionsOver({ args: "map", result: "dyn" });

const word = z.string().trim().min(1);
/** One value may stand without its brackets. */
const oneOrMore = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(word, "write a list"),
);
const atLeastOne = oneOrMore.refine((list) => list.length > 0, "name at least one");
const positive = z.int().positive();

const ruleKeys = z.strictObject({
  name: word.optional(),
  tool: atLeastOne.optional(),
  effect: z.enum(["read", "write"], "write read or write").optional(),
  trigger: atLeastOne.optional(),
  when: overCall.schema("bool").optional(),
  action: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["ask", "allow", "refuse"]))
    .default("ask"),
  approvers: atLeastOne.optional(),
  quorum: positive.optional(),
  expiresIn: duration.optional(),
  reason: word.optional(),
});

const rule = ruleKeys
  .refine(({ tool, effect }) => tool ?? effect, 'give a tool, an effect or both, such as "effect: write"')
  .transform(({ tool = ["*"], ...rest }) => ({ tool, ...rest }));

const cap = z
  .strictObject({
    tool: atLeastOne,
    per: duration,
    for: z.enum(["person", "everyone"]).default("person"),
    count: positive.optional(),
    amount: overArgs.schema("double").optional(),
    total: z.number().positive().optional(),
  })
  .refine(({ amount, total }) => !amount === !total, "give amount and total together")
  .refine(({ count, total }) => count ?? total, "give a count, or an amount and a total");

const lookUp = z.strictObject({
  tool: atLeastOne,
  from: word,
  args: z.record(z.string(), overArgs.schema()).default({}),
  show: z.record(z.string(), overResult.schema()),
});

const job = z.strictObject({
  tool: atLeastOne,
  when: overResult.schema("bool").optional(),
  poll: word,
  args: z
    .record(z.string(), overResult.schema(), "give the poll's arguments, such as { id: result.id }")
    .refine((args) => Object.keys(args).length > 0, "give the argument that names the job"),
  done: overResult.schema("bool"),
  failed: overResult.schema("bool").optional(),
  why: overResult.schema().optional(),
  show: z.record(z.string(), overResult.schema()).optional(),
  ...paceKeys,
});

/** The config's keys on who may do what. `policyProblems` checks what they say of each other. */
export const policyKeys = {
  people: z.record(z.string(), atLeastOne).default({}),
  roles: z.record(z.string(), oneOrMore).default({}),
  policy: z.array(rule, "write a list of rules").default([]),
  caps: z.array(cap, "write a list of caps").default([]),
  facts: z.array(lookUp, "write a list").default([]),
  jobs: z.array(job, "write a list").default([]),
  access: z
    .strictObject({
      guests: z.boolean().default(false),
      outsiders: z.boolean().default(false),
      skills: z
        .record(
          z.string(),
          z.strictObject({ roles: atLeastOne.optional(), conversations: atLeastOne.optional() }),
        )
        .default({}),
    })
    .prefault({}),
  budgets: z
    .strictObject({
      per: duration.prefault("24h"),
      person: positive.optional(),
      everyone: positive.optional(),
    })
    .prefault({}),
};

export type Policy = z.output<z.ZodObject<typeof policyKeys>>;
export type Rule = z.output<typeof rule>;
export type Cap = z.output<typeof cap>;
