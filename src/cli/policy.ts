import { DateTime } from "luxon";
import { buildAuthority } from "../app/authority.ts";
import { withInventory } from "../app/inventory.ts";
import type { User } from "../channel-api/user.ts";
import { type Authority, findApprovers, judge } from "../gate/judge.ts";
import { describeCaps } from "../gate/policy/describe.ts";
import { policyWarnings } from "../gate/policy/warnings.ts";
import { isJsonObject, type JsonObject, parseJson } from "../json/json.ts";
import { AppError, messageOf } from "../runtime/errors.ts";
import { belongsTo } from "../skills/tool-names.ts";
import type { Plan } from "../store/records/run.ts";
import { noticeForOperator } from "../tools/source-notices.ts";
import { identityOf } from "./as-person.ts";
import { loadContext } from "./context.ts";

export interface ExplainFlags {
  user: string;
  tool: string;
  args?: string;
  skill?: string;
  trigger?: string;
  at?: string;
  json?: boolean;
}

interface Explanation {
  action: "allow" | "ask" | "refuse";
  rule?: string | null;
  why?: string;
  approvers?: string[];
  quorum?: number;
  couldApprove?: string[];
  expiresIn?: string;
  caps?: string[];
}

/** Goes through the same judgement as a real call, with the platforms' real groups. Nothing runs. */
export async function explain(flags: ExplainFlags): Promise<void> {
  const { config, log } = await loadContext();
  const args = parseArgs(flags.args ?? "{}");
  const now = flags.at ? DateTime.fromISO(flags.at, { zone: config.timezone }) : DateTime.now();
  if (!now.isValid) throw new AppError("usage", "Write --at as a date and time, such as 2025-06-16T18:30.");
  const id = identityOf(flags.user, "--user", config);

  const explanation = await withInventory(config, log, id, ({ tools, sources }, { channels }) => {
    const authority = buildAuthority(config, channels, log);
    for (const { message, remedy } of policyWarnings(authority.policy, {
      tools,
      sources,
      platforms: channels.length,
    }))
      log.warn({}, `${message} ${remedy}`);
    const known = tools.find(({ name }) => name === flags.tool);
    const server = sources.find(({ name, state }) => state !== "ready" && belongsTo(flags.tool, name));
    const why = server
      ? `${noticeForOperator(server, "en", flags.user)}\nSo the effect of ${flags.tool} is not known, and`
      : `There is no tool ${flags.tool} at present, so`;
    if (!known) log.warn({}, `${why} it is taken for a write.`);

    const { effect = "write", personal } = known ?? {};
    const subject = { tool: flags.tool, effect, personal, args, skill: flags.skill ?? "" };
    const user = { id, name: flags.user, trigger: flags.trigger };
    return explanationOf(authority, subject, user, now.toJSDate(), config.limits.approval);
  });
  console.log(flags.json ? JSON.stringify(explanation, null, 2) : describe(explanation));
}

async function explanationOf(
  authority: Authority,
  subject: Pick<Plan, "tool" | "effect" | "args" | "skill" | "personal">,
  user: User,
  now: Date,
  defaultLifeMs: number,
): Promise<Explanation> {
  const { words, policy, people } = authority;
  const judgement = await judge(authority, subject, user, now);
  if (judgement.kind === "refuse") return { action: "refuse", why: judgement.why };
  const caps = describeCaps(policy.caps, { name: subject.tool, effect: subject.effect }, words);
  if (judgement.kind === "allow") return { action: "allow", rule: judgement.rule, caps };

  const { terms, expiresIn = defaultLifeMs } = judgement;
  const found = await findApprovers(authority, terms, { requester: user, editors: [] });
  if (found.kind === "refuse") return { action: "refuse", ...terms, why: found.why };
  const couldApprove = found.ids.map((each) => people.personOf(each));
  return { action: "ask", ...terms, couldApprove, expiresIn: words.duration(expiresIn), caps };
}

function describe({
  action,
  rule,
  why,
  approvers,
  quorum,
  couldApprove,
  expiresIn,
  caps = [],
}: Explanation): string {
  const lines = [
    ["Action", action],
    ["Rule", rule === null ? "none matches, so a read runs and a write asks its requester" : rule],
    ["Why", why],
    ["Approvers", approvers && `${quorum} of ${approvers.join(", ")}`],
    ["Could approve", couldApprove?.join(", ")],
    ["Expires in", expiresIn],
    ...caps.map((cap) => ["Cap", cap]),
  ];
  return lines.flatMap(([label, value]) => (value ? `${`${label}:`.padEnd(15)}${value}` : [])).join("\n");
}

function parseArgs(text: string): JsonObject {
  try {
    const args = parseJson(text);
    if (isJsonObject(args)) return args;
    throw new Error("it is no object");
  } catch (error) {
    throw new AppError(
      "usage",
      `Write --args as a JSON object, such as '{"amount":"600"}' (${messageOf(error)}).`,
    );
  }
}
