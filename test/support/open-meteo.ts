import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { DateTime } from "luxon";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";

// Sample places. As reported of the service, 北京 alone finds a village and not the capital.
const PLACES = [
  ["Beijing", "北京市", "Beijing", "北京市", "CN", 39.9, 116.4, "Asia/Shanghai", 19_000_000],
  ["Beijing", "北京", "Chongqing", "重庆市", "CN", 30.7, 108.7, "Asia/Shanghai", undefined],
  ["Paris", "巴黎", "Île-de-France", "法兰西岛", "FR", 48.9, 2.3, "Europe/Paris", 2_100_000],
  ["Paris", "巴黎", "Texas", "得克萨斯州", "US", 33.7, -95.6, "America/Chicago", 25_000],
] as const;

/** Each variable's unit, and its values from today on. It rains tomorrow, and the data ends after three days. */
const DAILY = {
  weather_code: ["wmo code", [1, 63, 3]],
  temperature_2m_min: ["°C", [0, 12.5, -3]],
  temperature_2m_max: ["°C", [21, 17.1, 4]],
  precipitation_sum: ["mm", [0, 14.2, 0]],
  precipitation_probability_max: ["%", [0, 90, null]],
  wind_speed_10m_max: ["km/h", [9, 22.3, 11]],
} as const;
const CURRENT = { temperature_2m: ["°C", 18.4], weather_code: ["wmo code", 2] } as const;

const within = (low: number, high: number) => z.coerce.number().min(low).max(high);
const namesFrom = (known: object) =>
  z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(Object.keys(known))));

const searchQuery = z.strictObject({
  name: z.string(),
  count: within(1, 100).int().default(10),
  language: z.enum(["en", "zh"]).default("en"),
});
const forecastQuery = z.strictObject({
  latitude: within(-90, 90),
  longitude: within(-180, 180),
  current: namesFrom(CURRENT),
  daily: namesFrom(DAILY),
  timezone: z.string(),
  forecast_days: within(0, 16).int().default(7),
});

function search({ name, count, language }: z.output<typeof searchQuery>) {
  const results = PLACES.map(
    ([en, zh, regionEn, regionZh, code, latitude, longitude, timezone, population], id) => ({
      ...{ id, latitude, longitude, timezone, population },
      name: language === "zh" ? zh : en,
      admin1: language === "zh" ? regionZh : regionEn,
      country_code: code,
      country: new Intl.DisplayNames(language, { type: "region" }).of(code),
    }),
  )
    .filter((place) =>
      name.length < 3 ? place.name === name : place.name.toLowerCase().startsWith(name.toLowerCase()),
    )
    .slice(0, count);
  return { ...(results.length > 0 && { results }), generationtime_ms: 0.5 };
}

function forecast(query: z.output<typeof forecastQuery>, at: DateTime) {
  const { latitude, longitude, current, daily } = query;
  const own = PLACES.find((place) => place[5] === latitude && place[6] === longitude)![7];
  const timezone = query.timezone === "auto" ? own : query.timezone;
  const now = at.setZone(timezone);
  const time = Array.from({ length: query.forecast_days }, (_, days) => now.plus({ days }).toISODate());
  const each = (names: string[], value: (name: string) => unknown) =>
    Object.fromEntries(names.map((name) => [name, value(name)]));
  return {
    ...{ latitude, longitude, timezone, utc_offset_seconds: now.offset * 60 },
    current_units: each(current, (name) => CURRENT[name][0]),
    current: {
      time: now.toFormat("yyyy-MM-dd'T'HH:mm"),
      interval: 900,
      ...each(current, (name) => CURRENT[name][1]),
    },
    daily_units: each(daily, (name) => DAILY[name][0]),
    daily: { time, ...each(daily, (name) => time.map((_, day) => DAILY[name][1][day] ?? null)) },
  };
}

/** Open-Meteo on loopback, at 23:30 UTC on 15 June 2025. A request outside its documentation fails the test. */
export async function startOpenMeteo(apiKey?: string) {
  const at = DateTime.fromISO("2025-06-15T23:30Z");
  const violations: string[] = [];
  const scripted: [status: number, body: string][] = [];
  function answer(url: URL): [number, string] {
    const { apikey, ...query } = Object.fromEntries(url.searchParams);
    try {
      if (apikey !== apiKey) throw new Error("The API key is wrong.");
      if (url.pathname === "/v1/search") return [200, JSON.stringify(search(searchQuery.parse(query)))];
      if (url.pathname === "/v1/forecast")
        return [200, JSON.stringify(forecast(forecastQuery.parse(query), at))];
      throw new Error("Not Found");
    } catch (error) {
      violations.push(`${url}: ${error}`);
      return [400, JSON.stringify({ error: true, reason: `${error}` })];
    }
  }
  const server = createServer((request, response) => {
    const [status, body] = scripted.shift() ?? answer(new URL(request.url!, "http://127.0.0.1"));
    response.writeHead(status, { "content-type": "application/json", connection: "close" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    expect(violations).toEqual([]);
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    config: { forecastUrl: `${origin}/v1/forecast`, geocodingUrl: origin, apiKey },
    answerNext: (status: number, body: string) => scripted.push([status, body]),
    hangUp: () => server.on("connection", (socket) => socket.destroy()),
  };
}
