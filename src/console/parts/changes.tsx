import type { VNode } from "preact";
import type { CardLine } from "../../channel-api/card.ts";

/** A line is `summary | details | state`, and a summary that holds a bar is in quotes. */
const LINE = /^("(?:[^"\\]|\\.)*"|[^|]*) \| (.*) \| ([^|]*)$/s;

/** The lines of a list. Nothing is folded away, since one click approves them all. */
export function Changes({ lines }: { lines: CardLine[] }): VNode {
  return (
    <ol class="changes">
      {lines.map(({ label, value }) => {
        const [, summary = value, details, state] = LINE.exec(value) ?? [];
        return (
          <li key={label}>
            <span class="muted">{label}</span>
            <span class="exact">{summary}</span>
            <span class="badge">{state}</span>
            <code class="exact">{details}</code>
          </li>
        );
      })}
    </ol>
  );
}
