import { createHash, createHmac } from "node:crypto";
import { z } from "zod";
import { wasNeverSent } from "../../runtime/unreached.ts";
import { type ToolContext, ToolError, UnknownOutcome } from "../../tools/tool.ts";
import type { Robot } from "./config.ts";
import { WORDING, type Wording } from "./wording.ts";

export interface RobotMessage {
  title: string;
  text: string;
}

const OAPI = "https://oapi.dingtalk.com";
const SYSTEM_BUSY = -1;

const REMEDIES: Record<number, keyof Wording["remedies"]> = {
  310000: "security",
  400102: "disabled",
  410100: "tooFast",
  430101: "content",
  430102: "content",
  430103: "content",
  430104: "content",
};

// DingTalk writes the code now as a number, now as text.
const answerShape = z.object({ errcode: z.union([z.int(), z.string().regex(/^-?\d+$/)]).transform(Number) });

/** The robot with its webhook on a gateway that stands for DingTalk's host. */
export function behindGateway(robot: Robot, oapiUrl = OAPI): Robot {
  const { origin, pathname, search } = new URL(robot.webhook);
  return origin === OAPI ? { ...robot, webhook: oapiUrl.replace(/\/+$/, "") + pathname + search } : robot;
}

export function signedUrl({ webhook, secret }: Robot, timestamp: number): URL {
  const url = new URL(webhook);
  url.searchParams.set("timestamp", `${timestamp}`);
  url.searchParams.set(
    "sign",
    createHmac("sha256", secret).update(`${timestamp}\n${secret}`).digest("base64"),
  );
  return url;
}

/**
 * Posts the parts in order. Each keeps its `msgUuid` on a repeat, so the group sees it once.
 *
 * @throws `ToolError` or `UnknownOutcome`, neither of which quotes the webhook.
 */
export async function postToRobot(robot: Robot, parts: RobotMessage[], context: ToolContext): Promise<void> {
  const words = WORDING[context.language];
  for (const [index, { title, text }] of parts.entries()) {
    const msgUuid = createHash("sha256")
      .update(`${context.idempotencyKey}:${index}`)
      .digest("hex")
      .slice(0, 32);
    const body = { msgtype: "markdown", markdown: { title, text }, at: { isAtAll: false }, msgUuid };
    const refusal = await send(robot, body, context.signal, words);
    if (!refusal) continue;
    // A receipt shows the reason alone, so the remedy is part of it.
    const why = `${refusal.why} ${words.remedies[refusal.remedy]}`;
    throw index === 0
      ? new ToolError(why)
      : new UnknownOutcome(`${words.partly(index, parts.length)} ${why}`);
  }
}

async function send(
  robot: Robot,
  body: object,
  signal: AbortSignal,
  words: Wording,
): Promise<{ why: string; remedy: keyof Wording["remedies"] } | null> {
  let response: Response;
  try {
    response = await fetch(signedUrl(robot, Date.now()), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      redirect: "manual",
      signal,
    });
  } catch (error) {
    if (wasNeverSent(error)) return { why: words.unreachable, remedy: "webhook" };
    throw new UnknownOutcome("The robot's webhook gave no answer.");
  }
  const { status } = response;
  const code = answerShape.safeParse(await response.json().catch(() => null)).data?.errcode;
  if (status >= 300 && status < 500) {
    return { why: words.turnedAway(status), remedy: status === 429 ? "tooFast" : "webhook" };
  }
  if (!response.ok || code === undefined || code === SYSTEM_BUSY) {
    throw new UnknownOutcome(`The robot's webhook answered HTTP ${status}, but not whether it posted.`);
  }
  return code === 0 ? null : { why: words.refused(code), remedy: REMEDIES[code] ?? "webhook" };
}
