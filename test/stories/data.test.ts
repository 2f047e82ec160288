// @module-tag slow
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { ROOT } from "../support/desk.ts";
import { type ChatRequest, calls, says } from "../support/model-stand-in.ts";
import { startOpenMeteo } from "../support/open-meteo.ts";
import { startSmtp } from "../support/smtp.ts";

async function startAssistant(options: Parameters<typeof startBot>[0] = {}) {
  const smtp = await startSmtp();
  const config = {
    knowledge: { folder: join(ROOT, "samples/docs") },
    weather: (await startOpenMeteo()).config,
    email: { ...smtp.config, allowDomains: ["example.test"] },
    ...options.config,
  };
  return Object.assign(await startBot({ ...options, config }), { received: smtp.received });
}

/** Plans the day from what the tools return, so the email can hold only what they found. */
function planner(city: string, query: string, subject: string) {
  return ({ messages, tools = [] }: ChatRequest) => {
    if (!tools.some((tool) => tool.function.name === "send_email"))
      return calls("use_skill", { name: "email" });
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const resultWith = (key: string) => {
      const found = results.find((text) => text.includes(`"${key}":`));
      return found && JSON.parse(found.slice(found.indexOf("{"), found.lastIndexOf("}") + 1));
    };
    const [weather, docs] = [resultWith("days"), resultWith("passages")];
    if (!weather) return calls("get_weather", { city });
    if (!docs) return calls("search_docs", { query });
    if (resultWith("sentTo")) return says("✉️");
    const { role, content } = messages.at(-1);
    if (role === "tool" && content.includes("不知道")) return says("发到哪个邮箱？");
    const [{ text, file }] = docs.passages;
    const to = role === "user" ? content.match(/\w+@example\.test/) : ["me"];
    return calls("send_email", { to, subject, body: `${weather.days[1].conditions}\n${text}\n${file}` });
  };
}

test("Slack: if it rains in Beijing tomorrow, the email is a draft until it is approved", async () => {
  const script = planner("Beijing", "Beijing indoor rainy day", "Tomorrow indoors");
  const { slack, card, sees, received, restart } = await startAssistant({ script });
  await slack.mention("U1", "If it rains in Beijing tomorrow, find indoor activities and email me");
  const draft = await card();
  expect(draft.text).toMatch(/mei@example.test.*Tomorrow indoors.*Rain.*National Museum.*bot@example.test/s);
  await restart();
  expect(received).toEqual([]);

  await Promise.all([slack.click("U1", draft, "Approve"), slack.click("U1", draft, "Approve")]);
  await sees(/Sent "Tomorrow indoors" to .*mei@example.test/);
  await sees("✉️");
  expect(received).toMatchObject([{ envelope: ["mei@example.test"], mail: { subject: "Tomorrow indoors" } }]);
  expect(received[0]!.mail.text).toMatch(/^Rain.*National Museum.*beijing-indoor-activities.md/s);
});

test("DingTalk: with no address known it asks for one, then sends on approval", async () => {
  const { dingtalk, card, sees, received } = await startAssistant({
    script: planner("北京", "北京 下雨 室内活动", "明天的室内活动"),
    platforms: ["dingtalk"],
    config: { language: "zh" },
  });
  await dingtalk.mention("u100", "如果明天北京下雨，找些室内活动发邮件给我");
  await sees("发到哪个邮箱？");
  await dingtalk.mention("u100", "mei@example.test");
  const draft = await card();
  expect(draft.text).toMatch(/明天的室内活动.*中雨.*国家博物馆/s);
  expect(received).toEqual([]);

  await dingtalk.click("u100", draft, "批准");
  await sees("✉️");
  expect(received).toMatchObject([{ envelope: ["mei@example.test"], mail: { subject: "明天的室内活动" } }]);
  expect(received[0]!.mail.text).toMatch(/^中雨.*国家博物馆.*北京室内活动.md/s);
});

test("/docs, /weather and /time need no model", async () => {
  const { slack, sees } = await startAssistant();
  await slack.mention("U1", "/docs return window");
  await sees(/return-policy.md.*Return window.*30 days/s);
  await slack.mention("U1", "/weather Paris, Texas tomorrow");
  await sees(/Paris, Texas.*Tomorrow 2025-06-16: Rain.*Open-Meteo/s);
  await slack.mention("U1", "/weather 北京明天的天气");
  await sees(/北京市.*Tomorrow 2025-06-17: Rain/s);
  await slack.mention("U1", "/time tokyo");
  await sees("Asia/Tokyo (+09:00)");
});
