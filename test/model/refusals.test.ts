import { describe, expect, test } from "vitest";
import { Outage } from "../../src/model/faults.ts";
import { fails, raw, says } from "../support/model-stand-in.ts";
import { connect } from "./connect.ts";

const QUOTA = "You exceeded your current quota, please check your plan and billing details.";

const gemini = (quotaId: string, retryDelay?: string) => ({
  error: {
    ...{ code: 429, message: QUOTA, status: "RESOURCE_EXHAUSTED" },
    details: [
      { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
      { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay },
    ],
  },
});
const PER_MINUTE = "GenerateRequestsPerMinutePerProjectPerModel";

describe.each([
  ["as a response", (status: number, body: object) => fails(status, body)],
  ["inside a stream", (_: number, body: object) => raw([body])],
])("%s", (_, sent) => {
  const noQuota = (message: string) =>
    sent(429, { error: { code: "insufficient_quota", type: "insufficient_quota", message } });

  test("Qwen's throttle is tried again, and the same words from OpenAI are not", async () => {
    const throttle = noQuota(
      `${QUOTA} For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit`,
    );
    const { ask } = await connect([throttle, says("Hi"), noQuota(QUOTA)]);
    expect((await ask()).content).toBe("Hi");
    await expect(ask()).rejects.toThrow("has no credit left");
  });

  test.each([
    ["1261", "Prompt too long", "model_overflow"],
    ["1261", "Prompt exceeds max length", "model_overflow"],
    ["1261", "Prompt 超长", "model_overflow"],
    ["1210", "The input has more than max tokens allowed", "model_overflow"],
  ])("GLM's %s %j is %s", async (code, message, ours) => {
    const { ask } = await connect([sent(400, { error: { code, message } })], { maxTokens: 100 });
    await expect(ask()).rejects.toMatchObject({ code: ours, retryable: false });
  });

  test.each([
    ["13s", 13_000],
    ["13.2041s", 13_205],
  ])("Gemini's delay of %s is heeded", async (delay, retryAfterMs) => {
    const body = gemini(PER_MINUTE, delay);
    const { ask } = await connect([sent(429, body), sent(429, [body])], { longestWaitMs: 2000 });
    const limited = {
      retryable: true,
      retryAfterMs,
      message: expect.stringContaining("is limiting requests"),
    };
    await expect(ask()).rejects.toMatchObject(limited);
    await expect(ask()).rejects.toMatchObject(limited);
  });

  test.each(["0.01s", undefined])("Gemini is asked again after a delay of %s", async (delay) => {
    const { ask } = await connect([sent(429, [gemini(PER_MINUTE, delay)]), says("Hi")]);
    expect((await ask()).content).toBe("Hi");
  });

  test("Gemini's daily limit is an outage that no delay ends", async () => {
    const { ask } = await connect([
      sent(429, [gemini("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "1s")]),
    ]);
    const error = await ask().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Outage);
    expect(error).toMatchObject({
      retryable: false,
      retryAfterMs: undefined,
      message: expect.stringContaining("quota for the day"),
    });
  });
});

test("GLM's 1210 is no overflow by itself", async () => {
  const { ask } = await connect([fails(400, { error: { code: "1210", message: "Invalid API parameter" } })]);
  await expect(ask()).rejects.toMatchObject({ code: "model_failed" });
});
