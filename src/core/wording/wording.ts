import { DateTime, Duration } from "luxon";
import type { Language } from "../language.ts";
import { en } from "./en.ts";
import { zh } from "./zh.ts";

export type Wording = typeof en & {
  language: Language;
  /** Joins sentences, which Chinese does without a space. */
  join(...sentences: string[]): string;
  time(moment: Date): string;
  duration(milliseconds: number): string;
  number(value: number): string;
};

const TIME_FORMATS: Record<Language, string> = { en: "d MMM yyyy HH:mm ZZZZ", zh: "yyyy年M月d日 HH:mm" };

export function wordingFor(language: Language, timezone: string): Wording {
  const locale = { locale: language };
  return {
    ...{ en, zh }[language],
    language,
    join: (...sentences) => sentences.filter(Boolean).join(language === "zh" ? "" : " "),
    time: (moment) =>
      DateTime.fromJSDate(moment, { zone: timezone }).toFormat(TIME_FORMATS[language], locale),
    duration: (milliseconds) => Duration.fromMillis(milliseconds, locale).rescale().toHuman(),
    number: (value) => value.toLocaleString(language),
  };
}
