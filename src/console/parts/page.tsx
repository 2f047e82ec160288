import type { ComponentChildren, VNode } from "preact";
import { Icon } from "./icon.tsx";

export function Page(props: {
  title: string;
  lead: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="page">
      <header class="page-head">
        <div>
          <h1>{props.title}</h1>
          <p class="muted">{props.lead}</p>
        </div>
        {props.actions && <div class="row">{props.actions}</div>}
      </header>
      {props.children}
    </div>
  );
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { href: string; text: string; current: boolean }[];
}): VNode {
  return (
    <nav class="segments" aria-label={label}>
      {tabs.map(({ href, text, current }) => (
        <a key={href} href={href} aria-current={current}>
          {text}
        </a>
      ))}
    </nav>
  );
}

export function SearchBox(props: { label: string; typed: string; onType(typed: string): void }): VNode {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={props.typed}
        onInput={({ currentTarget }) => props.onType(currentTarget.value)}
      />
    </label>
  );
}

export function Table({ columns, children }: { columns: string[]; children: ComponentChildren }): VNode {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Figures({ figures }: { figures: [label: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** One that has no value is left out. */
export function Facts({ facts }: { facts: [label: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="lines">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="exact">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
