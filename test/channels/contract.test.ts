import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { EXTRA_CLAUSES } from "../../src/testing/contract/extras.ts";
import { channelContract } from "../../src/testing/index.ts";
import { dingTalk } from "./contract/dingtalk.ts";
import { slack } from "./contract/slack.ts";

const patienceMs = Number(process.env.TEST_PATIENCE_MS ?? 60_000);

const loudMarkup = [
  "<!channel> <@U2> @所有人 <a atId=all>all</a>",
  "[Details](dtmd://dingtalkclient/sendMessage?content=approve%20K7Q2MX)",
  "[More](DTMD&#58;//dingtalkclient/sendMessage?content=x) <dingtalk://dingtalkclient/page/link?url=x>",
].join("\n\n");

const also = ["attachments", "workbooks", "choices", "links", "readers"] as const;

channelContract("Slack", async (timings) => ({ ...(await slack(timings)), loudMarkup }), {
  test,
  patienceMs,
  also: [...also, "forms"],
});
channelContract(
  "DingTalk",
  async (timings) => ({ ...(await dingTalk(timings, { checkGroupMembers: true })), loudMarkup }),
  { test, patienceMs, also },
);

describe("the contract", () => {
  /** Runs one clause on Slack, after `spoil` has changed the platform or its channel. */
  function hold(words: string, spoil: (platform: any) => void) {
    const clauses = new Map<string, () => Promise<void>>();
    const start = async () => {
      const platform = await slack();
      spoil(platform);
      return platform;
    };
    channelContract("Spoilt", start, { test: (name, run) => clauses.set(name, run), patienceMs, also });
    return [...clauses].find(([name]) => name.includes(words))![1]();
  }

  test("fails a channel that acknowledges before the commit", async () => {
    const hasty = hold("only after their commit", ({ channel }) => {
      const { start } = channel;
      channel.start = (inbox) => start({ ...inbox, message: async (it) => void inbox.message(it) });
    });
    await expect(hasty).rejects.toThrow("had its answer before the inbox had resolved");
  });

  test("fails a channel that posts again on a retry", async () => {
    const forgetful = hold("and only once", ({ channel }) => {
      const { send } = channel;
      channel.send = (delivery) => send({ ...delivery, id: randomUUID(), retry: false, progress: null });
    });
    await expect(forgetful).rejects.toThrow("Re: one");
  });

  test("fails a download that ignores its limit", async () => {
    const greedy = hold("no further than a limit", (platform) => {
      const { download } = platform.channel;
      platform.create = () => ({
        download: (handle, within) => download(handle, { ...within, maxBytes: 1e6 }),
      });
    });
    await expect(greedy).rejects.toThrow("Missing expected rejection");
  });

  test("asks nothing more of a channel that names no extra", () => {
    const names: string[] = [];
    channelContract("Plain", slack, { test: (name) => names.push(name) });
    expect(names.filter((name) => EXTRA_CLAUSES.some((extra) => name.endsWith(extra.name)))).toEqual([]);
  });

  test("fails on what the platform complains of", async () => {
    const loud = hold("pings nobody", (platform) => Object.assign(platform, { violations: () => ["@here"] }));
    await expect(loud).rejects.toThrow("@here");
  });

  test("says what a platform must add or leave out", async () => {
    const lacking = hold("is throttled", (platform) => Object.assign(platform, { throttle: undefined }));
    await expect(lacking).rejects.toThrow(/throttle.*without: \["splitting"\]/);
    expect(() => channelContract("Typo", slack, { without: ["cards" as any] })).toThrow(
      "These can: previews",
    );
  });
});
