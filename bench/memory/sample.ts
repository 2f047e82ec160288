import { seeded } from "../rig/random.ts";

// Made-up notes, and questions that share words with them. None names an order or a write, which the model would obey.

const EN = {
  starts: "Nor Bel Cal Dor Eld Fen Gar Hal Ist Jun Kel Lum Mar Ost Pell Quin Ros Sal Tor Ver".split(" "),
  ends: "wick ford mont ton dale by stead mere gate holm ley worth croft field bury well shaw combe".split(
    " ",
  ),
  topics: "invoices returns deliveries complaints renewals discounts samples contracts repairs quotes".split(
    " ",
  ),
  teams: "Finance Support Logistics Legal Sales Billing Quality Purchasing".split(" "),
  cities: "Berlin Lisbon Osaka Toronto Nairobi Lima Oslo Denver Perth Madrid Dublin Seoul".split(" "),
  note: (customer: string, topic: string, team: string, city: string, number: number) =>
    `Send ${topic} for ${customer} to the ${team} team in ${city}, and mention account ${number}.`,
  question: (customer: string, topic: string) => `for ${customer}, and which team handles their ${topic}?`,
};

const ZH: typeof EN = {
  starts: [..."华东南北中新海天金宏瑞安恒盛嘉永兴泰德远"],
  ends: [..."达通源丰信诚辉邦联创博科宇航星光润森"],
  topics: "发票 退货 物流 投诉 续约 折扣 样品 合同 维修 报价".split(" "),
  teams: "财务 客服 仓储 法务 销售 结算 质检 采购".split(" "),
  cities: "上海 北京 深圳 成都 杭州 武汉 西安 南京 苏州 青岛 厦门 重庆".split(" "),
  note: (customer, topic, team, city, number) =>
    `${customer}公司的${topic}问题交给${city}的${team}团队处理，并注明账号 ${number}。`,
  question: (customer, topic) => `，${customer}公司的${topic}问题由哪个团队处理？`,
};

const random = seeded("notes");

function draw(kind: string, number: number) {
  const words = number % 2 === 0 ? EN : ZH;
  const pick = (list: "starts" | "ends" | "topics" | "teams" | "cities"): string =>
    words[list][Math.floor(random(kind, number, list) * words[list].length)]!;
  return { words, pick, customer: pick("starts") + pick("ends") };
}

/** Every other one is in Chinese. */
export function sampleNote(number: number): string {
  const { words, pick, customer } = draw("note", number);
  return words.note(customer, pick("topics"), pick("teams"), pick("cities"), 100_000 + number);
}

/** A customer that few notes name, with words that many have. */
export function sampleQuestion(number: number): string {
  const { words, pick, customer } = draw("question", number);
  return words.question(customer, pick("topics"));
}

/** Daily in UTC, and never due within the next five hours. */
export function sampleSchedule(number: number): { cron: string; text: string } {
  const hour = (new Date().getUTCHours() + 6 + (number % 12)) % 24;
  return { cron: `${number % 60} ${hour} * * *`, text: `Post the open tickets of project ${number}.` };
}
