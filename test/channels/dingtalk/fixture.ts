import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { expect, onTestFinished, vi } from "vitest";
import { createDingTalkChannel } from "../../../src/plugins/dingtalk/channel.ts";
import { dingtalkOptions } from "../../../src/plugins/dingtalk/config.ts";
import { startDingTalk } from "../../support/dingtalk-stand-in.ts";

export const until = (check) => vi.waitFor(check, { interval: 5, timeout: 5000 });

export const cardWith = (changes = {}) => ({
  approvalId: "7f3c",
  code: "K7QM2X",
  title: "Approval needed",
  summary: "Assign T1 to Mei",
  args: [{ label: "id", value: "T1" }],
  facts: [{ label: "Asked by", value: "Mei" }],
  status: "Waiting for Mei.",
  buttons: [
    { action: "approve", label: "Approve", command: "approve K7QM2X" },
    { action: "deny", label: "Deny", command: "deny K7QM2X" },
  ],
  ...changes,
});

export const settled = (changes = {}) =>
  cardWith({ title: "Approved", status: "Approved by Lin.", buttons: [], ...changes });

export function memoryTally() {
  const counts = new Map();
  const add = async (name, amount) => counts.set(name, (counts.get(name) ?? 0) + amount).get(name);
  return { counts, add };
}

/** The channel and a stand-in, which must end with nothing to complain of. */
export async function startChannel({
  options = {},
  timings = {},
  tally = memoryTally(),
  language = "en",
  before = undefined,
} = {}) {
  const dingtalk = await startDingTalk();
  const { env } = dingtalk;
  const logs = [];
  const log = pino({ level: "debug" }, { write: (line) => logs.push(line) });
  const channel = createDingTalkChannel(
    {
      clientId: env.DINGTALK_CLIENT_ID,
      clientSecret: env.DINGTALK_CLIENT_SECRET,
      apiUrl: env.DINGTALK_API_URL,
      oapiUrl: env.DINGTALK_OAPI_URL,
      ...dingtalkOptions.parse(options),
    },
    {
      ...{ language, timezone: "Asia/Shanghai", log, tally },
      timings: { previewDelayMs: 5, previewIntervalMs: 5, reconnectMs: 5, commitRetryMs: 5, ...timings },
    },
  );
  const received = [];
  const inbox = {
    message: async (message) => received.push(message) && "accepted",
    decide: vi.fn(async () => ({ counted: true, notice: "", card: settled() })),
  };
  onTestFinished(async () => {
    await channel.stop();
    await dingtalk.stop();
    expect([dingtalk.violations, dingtalk.pings, dingtalk.actionLinks, dingtalk.unfurls].flat()).toEqual([]);
    expect(logs.join("")).not.toMatch(/stand-in-(session|token|client-secret|signature|code)|ticket=/);
  });
  before?.(dingtalk);
  channel.start(inbox);
  if (!before) await until(() => expect(channel.health().ready).toBe(true));

  async function ask(user = "u100", saying = {}) {
    await dingtalk.mention(user, "hello", saying);
    return received.at(-1);
  }

  /** Each call of the result is one attempt, as the outbox would make it. */
  function attempts({ address, origin, user }, content, preview = null) {
    const delivery = {
      id: randomUUID(),
      address,
      origin,
      user,
      content,
      preview,
      progress: null,
      retry: false,
    };
    const saveProgress = async (progress) => void Object.assign(delivery, { progress });
    return (way = undefined) =>
      channel
        .send({ ...delivery, way, saveProgress })
        .finally(() => Object.assign(delivery, { retry: true }));
  }

  function watch(message) {
    const saved = { state: null };
    const save = async (state) => void Object.assign(saved, { state });
    return { saved, preview: channel.preview({ ...message, state: null, save, mayBegin: async () => true }) };
  }

  return {
    ...{ dingtalk, channel, inbox, received, logs, tally, ask, attempts, watch },
    reply: (message, markdown, preview = null) => attempts(message, { kind: "reply", markdown }, preview)(),
    show: (message, card = cardWith(), preview = null) =>
      attempts(message, { kind: "card", card }, preview)(),
    texts: (to = undefined) => dingtalk.messages(to).map(({ text }) => text.trim()),
    spent: () => dingtalk.billedCalls().length + dingtalk.callsTo("webhook").length,
  };
}
