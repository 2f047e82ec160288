import type { InputBlockElement, PlainTextOption } from "@slack/web-api";
import { z } from "zod";
import type { FormField } from "../../channel-api/card.ts";
import { plain } from "./card.ts";
import { shortened } from "./markup.ts";

export const INPUT_ID = "text";

const LIMIT = { label: 75, value: 150, inView: 10, inMenu: 100 };
const SHORT_VALUE = 80;

const picked = z.object({ value: z.string() });

/** What was entered into an input of any kind. Picks are joined by commas. */
export const entered = z
  .object({
    value: z.string().nullish(),
    selected_option: picked.nullish(),
    selected_options: z.array(picked).nullish(),
  })
  .transform(
    ({ value, selected_option, selected_options }) =>
      value ?? selected_option?.value ?? joinPicks(selected_options ?? []),
  );

/** A field's element, and what it gives back if it is left alone. With `roomy`, an empty box takes several lines. */
export function elementOf(field: FormField, roomy: boolean): { element: InputBlockElement; first: string } {
  const { value, multiple } = field;
  const options = optionsOf(field);
  const common = { action_id: INPUT_ID };
  if (options.length === 0) {
    const multiline = (!value && roomy) || value.length > SHORT_VALUE || /[\r\n]/.test(value);
    return {
      element: { ...common, type: "plain_text_input", initial_value: value || undefined, multiline },
      first: value,
    };
  }
  const values = multiple ? value.split(",").map((each) => each.trim()) : [value];
  const initial = options.filter((option) => values.includes(option.value ?? ""));
  const few = options.length <= LIMIT.inView;
  const element: InputBlockElement = multiple
    ? {
        ...common,
        type: few ? "checkboxes" : "multi_static_select",
        options,
        initial_options: initial.length > 0 ? initial : undefined,
      }
    : { ...common, type: few ? "radio_buttons" : "static_select", options, initial_option: initial[0] };
  return { element, first: joinPicks(initial) };
}

/** None where Slack would refuse them, since their values can be typed too. */
function optionsOf({ options = [] }: FormField): PlainTextOption[] {
  const fit =
    options.length <= LIMIT.inMenu && options.every(({ value }) => value && value.length <= LIMIT.value);
  if (!fit) return [];
  return options.map(({ value, label }) => {
    const line = label.replace(/\s+/g, " ").trim() || value;
    const text = shortened(line, LIMIT.label);
    // What is too long goes on in the small print.
    const rest = text === line ? undefined : plain(shortened(`…${line.slice(text.length - 1)}`, LIMIT.label));
    return { value, text: plain(text), description: rest };
  });
}

/** In one order, whichever was picked first. */
function joinPicks(picks: { value?: string }[]): string {
  return picks
    .map(({ value = "" }) => value)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .join(",");
}
