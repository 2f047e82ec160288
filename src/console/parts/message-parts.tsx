import type { VNode } from "preact";
import type { Part, Table } from "../../parts/part.ts";
import { useLocale } from "../context.ts";

/** Quotations, tables and files. They are other people's words, so nothing in them is a link or markup. */
export function MessageParts({ parts }: { parts: readonly Part[] }): VNode {
  return (
    <div class="message-parts">
      {parts.map((part, index) => (
        <PartView key={index} part={part} />
      ))}
    </div>
  );
}

function PartView({ part }: { part: Part }): VNode {
  const {
    words: {
      run: { parts: words },
    },
    format,
  } = useLocale();
  if (part.kind === "text" || part.kind === "table") {
    return (
      <div>
        {part.kind === "table" && part.name && <p class="exact small">{part.name}</p>}
        {part.kind === "text" ? <p class="words exact">{part.text}</p> : <TableView rows={part.rows} />}
        {part.cut ? <p class="muted small">{words.cut[part.kind](part.cut)}</p> : null}
        {part.stored && <p class="muted small">{words.stored(part.stored)}</p>}
      </div>
    );
  }
  const title = part.kind === "quotation" ? part.author : words[part.kind];
  const about =
    part.kind === "quotation"
      ? [part.source]
      : [part.name, part.mediaType, part.size && format.size(part.size), part.source];
  const file = part.kind === "quotation" ? undefined : part;
  return (
    <blockquote>
      <p class="exact">
        <strong>{title}</strong>{" "}
        <span class="muted small">
          {[...about, !part.parts && !file?.stored && words.unread].filter(Boolean).join(" · ")}
        </span>
      </p>
      {file?.problem && <p class="notice warn small exact">{file.problem}</p>}
      {part.parts && <MessageParts parts={part.parts} />}
    </blockquote>
  );
}

function TableView({ rows: [headings = [], ...rows] }: Pick<Table, "rows">): VNode {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {headings.map((heading, index) => (
              <th key={index} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
