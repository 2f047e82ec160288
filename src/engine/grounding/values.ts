import { isJsonObject, type Json, type JsonObject, listOf, objectOf } from "../../json/json.ts";
import type { Value } from "../../store/records/grounding.ts";
import { amountOf } from "../../tables/amount.ts";
import { DIGIT_GROUPS, EMAIL, evenly, LINK, looksLikeId, MOMENT, withoutClosing } from "./shapes.ts";

// Which of a write's arguments are checked. A false alarm teaches people to ignore the mark, so doubt means no.

const LONGEST_ID = 200;
const SCHEMA_DEPTH = 8;

// Each is matched against the end of an argument's name, in words.
const ending = (english: string, chinese: string): RegExp =>
  new RegExp(`(?:(?:^| )(?:${english})s?|${chinese})$`);
const ID_NAME = ending(
  "id|uuid|no|number|ref|reference|sku|order|ticket|issue|invoice|issue key|ticket key",
  "号|订单|工单",
);
const ADDRESS_NAME = ending(
  "phone|mobile|tel|telephone|fax|iban|account|recipient|payee|to",
  "电话|手机|账户",
);
const AMOUNT_NAME = ending(
  "amount|amount due|amount paid|balance due|sum|price|total|subtotal|cost|fee|refund|balance|credit|discount|budget|salary|tax|cent|fen|pence|minor|minor unit|usd|eur|gbp|cny|rmb|yuan|dollar",
  "金额|价|价格|费|费用",
);
const PROSE_NAME = ending(
  "title|subject|summary|text|body|message|content|description|comment|note|reason|label|tag",
  "标题|内容|备注|原因",
);
const TIME_NAME = ending(
  "at|date|time|timestamp|ts|since|until|due|deadline|start|end|expire|expiry|cron|delay|duration|timeout|ttl|ms|second|minute|hour|day|week|month|year|period",
  "日期|时间",
);
/** What a caller is meant to make up, and numbers that name nothing. */
const FREE_NAME = ending(
  "idempotency key|idempotency id|dedup key|correlation id|client request id|nonce|seed|password|secret|token|colou?r|version|limit|size|byte|offset|count|page|page number|line number|sort order|display order",
  "密码|颜色|版本号",
);
/** These say nothing by themselves, as in `amount: { value: 5 }`. */
const PLAIN_NAME = /^(?:value|min|max)$/;
const CENTS_NAME = /(?:^| )(?:cents?|fen|pence|minor)(?: |$)/;
const CENTS_DESCRIPTION =
  /\bin (?:cents|fen|pence)\b|(?:smallest|minor) (?:currency )?unit|单位[为是：:]?分(?!钟)/i;
const VERSION = /^v\d+\.\d/;
const TIME_FORMATS: readonly Json[] = ["date", "date-time", "time", "duration", "unix-time"];

/** `name` is the nearest telling name, in words. `schemas` are all that may describe the place. */
type Place = { path: string; argument: string; name: string; schemas: JsonObject[] };

/** The ids, amounts and addresses among a call's arguments, at any depth. */
export function valuesIn(args: JsonObject, schema: JsonObject = {}): Value[] {
  return within(args, { path: "", argument: "", name: "", schemas: alternatives(schema) });
}

/** `orderId` and `order_id` are both "order id". */
export function inWords(name: string): string {
  const words = name.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  return words.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}

function within(value: Json | undefined, place: Place): Value[] {
  if (value === undefined || value === null || typeof value === "boolean") return [];
  const { path, argument, name, schemas } = place;
  const written = JSON.stringify(value);
  const fixed = schemas.flatMap((schema) => [schema.default, schema.const, ...listOf(schema.enum)]);
  if (fixed.some((each) => JSON.stringify(each) === written || `"${JSON.stringify(each)}"` === written))
    return [];
  if (Array.isArray(value)) {
    const items = schemas.flatMap(({ items }) => alternatives(items));
    return value.flatMap((item) => within(item, { ...place, schemas: items }));
  }
  if (!isJsonObject(value)) return valuesAt(evenly(`${value}`).trim(), place);
  return Object.entries(value).flatMap(([key, inner]) =>
    within(inner, {
      path: path ? `${path}.${key}` : key,
      argument: argument || key,
      name: PLAIN_NAME.test(key) ? name : inWords(key),
      schemas: schemas.flatMap((schema) =>
        alternatives(objectOf(schema.properties)[key] ?? schema.additionalProperties),
      ),
    }),
  );
}

function alternatives(schema: Json | undefined, depth = 0): JsonObject[] {
  if (!isJsonObject(schema) || depth > SCHEMA_DEPTH) return [];
  const others = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(listOf);
  return [schema, ...others.flatMap((other) => alternatives(other, depth + 1))];
}

function valuesAt(text: string, place: Place): Value[] {
  const { path, argument, name, schemas } = place;
  if (FREE_NAME.test(name)) return [];
  // Even in prose these cannot be mistaken, and a reader acts on them. A figure there may be anything.
  const links = (text.match(LINK) ?? []).map(withoutClosing);
  const addresses = [...links, ...(text.replace(LINK, " ").match(EMAIL) ?? [])];
  if (addresses.length > 0) return addresses.map((text) => ({ kind: "address", path, argument, text }));
  const kind = kindOf(text, place);
  if (!kind) return [];
  const isCents =
    kind === "amount" &&
    (CENTS_NAME.test(name) || schemas.some(({ description }) => CENTS_DESCRIPTION.test(`${description}`)));
  return [{ kind, path, argument, text, ...(isCents && { cents: true }) }];
}

function kindOf(text: string, { name, schemas }: Place): Value["kind"] | undefined {
  if (text.length > LONGEST_ID || !/[1-9]/.test(text) || PROSE_NAME.test(name)) return undefined;
  const amount = amountOf(text);
  if (amount && (AMOUNT_NAME.test(name) || /[\p{Sc}元]/u.test(amount.unit))) return "amount";
  if (
    VERSION.test(text) ||
    TIME_NAME.test(name) ||
    schemas.some(({ format = "" }) => TIME_FORMATS.includes(format))
  )
    return undefined;
  if (!/[a-z\d]/i.test(text.replace(MOMENT, "").replace(/[TZ]/g, ""))) return undefined;
  const isWord = /^[\w#•][\w#•./:-]*$/.test(text);
  if (
    DIGIT_GROUPS.test(text) &&
    (text.startsWith("+") || ADDRESS_NAME.test(name.replace(/ (?:number|no)$/, "")))
  )
    return "address";
  if (ID_NAME.test(name) && (isWord || DIGIT_GROUPS.test(text))) return "id";
  if (ADDRESS_NAME.test(name) && isWord && /\d{4}|-\d/.test(text)) return "address";
  return looksLikeId(text) && !/^(?:19|20)\d\d[01]\d[0-3]\d$/.test(text) ? "id" : undefined;
}
