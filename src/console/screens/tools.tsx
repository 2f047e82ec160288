import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isFailing, type SourceStatus } from "../../runtime/source-status.ts";
import type { ListedTool, ToolListing } from "../../tools/listing-shape.ts";
import { useLocale } from "../context.ts";
import { Page, SearchBox } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { useResource } from "../resource.ts";

type Group = { source: ListedTool["source"]; status?: SourceStatus; tools: ListedTool[] };

const WHILE_DOWN_MS = 10_000;
const TONES = { ready: "good", down: "bad", refused: "bad", sign_in: "warn" };

export function Tools(): VNode {
  const { words } = useLocale();
  const list = useResource<ToolListing>("tools", (data) =>
    data?.sources.some(isFailing) ? WHILE_DOWN_MS : null,
  );
  const [typed, setTyped] = useState("");
  const [effect, setEffect] = useState("");
  return (
    <Page title={words.nav.tools} lead={words.tools.lead}>
      <search class="row">
        <SearchBox label={words.tools.search} typed={typed} onType={setTyped} />
        <select
          aria-label={words.tools.effect}
          value={effect}
          onChange={({ currentTarget }) => setEffect(currentTarget.value)}
        >
          <option value="">{words.tools.anyEffect}</option>
          <option value="read">{words.tools.read}</option>
          <option value="write">{words.tools.write}</option>
        </select>
      </search>
      <Loaded from={list}>
        {(listing) => {
          const groups = matching(groupsIn(listing), typed.trim().toLowerCase(), effect);
          if (groups.length === 0) return <Empty icon="search" {...words.tools.noMatch} />;
          return groups.map((group) => <Source key={keyOf(group.source)} {...group} />);
        }}
      </Loaded>
    </Page>
  );
}

function keyOf({ kind, name }: Group["source"]): string {
  return `${kind} ${name}`;
}

/** Servers come first, since they are what may need attention, and what the engine brings comes last. */
function groupsIn({ tools, sources }: ToolListing): Group[] {
  const groups = new Map<string, Group>(
    sources.map((status) => [keyOf(status), { source: status, status, tools: [] }]),
  );
  for (const tool of tools.toReversed()) {
    const group = groups.get(keyOf(tool.source)) ?? { source: tool.source, tools: [] };
    group.tools.unshift(tool);
    groups.set(keyOf(tool.source), group);
  }
  return [...groups.values()];
}

function matching(groups: Group[], typed: string, effect: string): Group[] {
  const has = (...texts: string[]): boolean => texts.some((text) => text.toLowerCase().includes(typed));
  const fits = (tool: ListedTool): boolean =>
    (!effect || tool.effect === effect) && has(tool.name, tool.description, tool.source.name, ...tool.skills);
  return groups.flatMap((group) => {
    const tools = group.tools.filter(fits);
    return tools.length > 0 || (group.tools.length === 0 && has(group.source.name))
      ? { ...group, tools }
      : [];
  });
}

function Source({ source, status, tools }: Group): VNode {
  const words = useLocale().words.tools;
  return (
    <section class="panel source">
      <header class="row">
        <h2>{source.name}</h2>
        <span class="badge">{words.kinds[source.kind]}</span>
        {status && <span class={`badge ${TONES[status.state]}`}>{words.states[status.state]}</span>}
        {status?.signIn && <span class="muted small">{words.accounts[status.signIn]}</span>}
      </header>
      {status && isFailing(status) && (
        <div class="notice bad small">
          <div class="grow">
            <p lang="en">
              {status.cause} {status.remedy}
            </p>
            {status.output && <code class="exact">{status.output}</code>}
            {!status.remedy && <p>{words.tryLater}</p>}
          </div>
        </div>
      )}
      {status?.state === "sign_in" && (
        <p class="notice warn small">
          <a class="underlined" href="#/connections">
            {words.signIn[status.signIn ?? "shared"]}
          </a>
        </p>
      )}
      {tools.length > 0 && (
        <ul>
          {tools.map((tool) => (
            <Tool key={tool.name} tool={tool} />
          ))}
        </ul>
      )}
      {status && status.unusable.length > 0 && (
        <details class="small">
          <summary>{words.unusable(status.unusable.length)}</summary>
          {status.unusable.map(({ name, reason }, index) => (
            <p key={index} lang="en">
              <code>{name}</code> {reason}
            </p>
          ))}
        </details>
      )}
    </section>
  );
}

function Tool({ tool }: { tool: ListedTool }): VNode {
  const words = useLocale().words.tools;
  return (
    <li class="tool">
      <div>
        <div class="row tight">
          <code>{tool.name}</code>
          <span class={tool.effect === "write" ? "badge warn" : "badge"}>{words[tool.effect]}</span>
        </div>
        <p class="muted small description" title={tool.description}>
          {tool.description}
        </p>
      </div>
      <div class="small">
        {[...tool.conditions, tool.rule].map(({ number, text }) => (
          <p key={number}>{text}</p>
        ))}
        {tool.caps.map((cap, index) => (
          <p key={index}>{words.cap(cap)}</p>
        ))}
        {tool.source.kind !== "builtin" && (
          <p class="muted">{tool.skills.length > 0 ? words.skills(tool.skills) : words.noSkill}</p>
        )}
      </div>
    </li>
  );
}
