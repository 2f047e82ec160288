import type { VNode } from "preact";
import { useId } from "preact/hooks";
import type { FormField } from "../../channel-api/card.ts";
import { useLocale } from "../context.ts";

/** With more, one choice is made from a menu. */
const MOST_RADIOS = 8;

type Props = { field: FormField; value: string; onChange(value: string): void };

export function Field({ field, value, onChange }: Props): VNode {
  const { words } = useLocale();
  const id = useId();
  const { label, optional, options, multiple } = field;
  const title = (
    <>
      {label} {optional && <small>{words.optional}</small>}
    </>
  );
  // A radio button cannot be cleared again, so an optional choice has a menu too.
  if (options && (multiple || (options.length <= MOST_RADIOS && !optional))) {
    const picked = value.split(",");
    const pick = (changed: string, checked: boolean): void => {
      const all = options.map((option) => option.value);
      onChange(all.filter((each) => (each === changed ? checked : multiple && picked.includes(each))).join());
    };
    return (
      <fieldset class="options">
        <legend>{title}</legend>
        {options.map((option) => (
          <label key={option.value}>
            <input
              type={multiple ? "checkbox" : "radio"}
              name={id}
              required={!optional && value === ""}
              checked={picked.includes(option.value)}
              onChange={({ currentTarget }) => pick(option.value, currentTarget.checked)}
            />
            <span class="exact">{option.label}</span>
          </label>
        ))}
      </fieldset>
    );
  }
  return (
    <div class="field">
      <span>
        <label for={id}>{title}</label>
      </span>
      {options ? (
        <select
          id={id}
          required={!optional}
          value={value}
          onChange={({ currentTarget }) => onChange(currentTarget.value)}
        >
          <option value="">{words.choose}</option>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      ) : (
        <textarea
          id={id}
          rows={Math.min(field.value.split("\n").length, 8)}
          required={!optional}
          value={value}
          onInput={({ currentTarget }) => onChange(currentTarget.value)}
        />
      )}
    </div>
  );
}
