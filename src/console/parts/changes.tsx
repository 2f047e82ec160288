import type { VNode } from "preact";
import type { CardLine } from "../../channel-api/card.ts";

/** The lines of a list. Nothing is folded away, since one click approves them all. */
export function Changes({ lines }: { lines: CardLine[] }): VNode {
  return (
    <ol class="changes">
      {lines.map(({ label, value, change }) => (
        <li key={label}>
          <span class="muted">{label}</span>
          <span class="exact">{change?.summary ?? value}</span>
          <span class="badge">{change?.state}</span>
          <code class="exact">{change?.details}</code>
        </li>
      ))}
    </ol>
  );
}
