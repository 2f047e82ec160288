import type { VNode } from "preact";
import type { RunList, RunSummary, SkillList } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";
import { Asker } from "../parts/asker.tsx";
import { Page, SearchBox, Table } from "../parts/page.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { withQuery } from "../request.ts";
import { usePages, useResource } from "../resource.ts";
import { useTypedSearch } from "../route.ts";

type Filter = Record<"q" | "status" | "skill" | "helpful", string>;

export function Runs({ query }: { query: URLSearchParams }): VNode {
  const { words } = useLocale();
  const read = (name: keyof Filter): string => query.get(name) ?? "";
  const filter = { q: read("q"), status: read("status"), skill: read("skill"), helpful: read("helpful") };
  const list = usePages<RunList>(withQuery("runs", filter), 5000);
  const runs = list.data?.flatMap((page) => page.runs) ?? [];
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon="search" {...words.runs.noMatch}>
      <a class="button" href="#/runs">
        {words.runs.clear}
      </a>
    </Empty>
  ) : (
    <Empty icon="runs" {...words.runs.empty}>
      <a class="button" href="#/chat">
        {words.chat.start}
      </a>
    </Empty>
  );
  const { request, status, person, skill, channel, worked, tokens, cachedTokens, started } = words.runs;
  return (
    <Page title={words.nav.runs} lead={words.runs.lead}>
      <Filters filter={filter} />
      <Loaded from={list}>
        {() =>
          runs.length === 0 ? (
            empty
          ) : (
            <div class="runs">
              <Table
                columns={[request, status, person, skill, channel, worked, tokens, cachedTokens, started]}
              >
                {runs.map((run) => (
                  <Row key={run.id} run={run} />
                ))}
              </Table>
            </div>
          )
        }
      </Loaded>
      <More load={list.more} />
    </Page>
  );
}

function Filters({ filter }: { filter: Filter }): VNode {
  const { words } = useLocale();
  const known = useResource<SkillList>("skills").data?.skills.map(({ name }) => name) ?? [];
  const skills = [...new Set([...known, filter.skill])].filter(Boolean);
  const [typed, setTyped] = useTypedSearch(filter.q, (q) => change({ q }));
  const change = (part: Partial<Filter>): void =>
    location.replace(withQuery("#/runs", { ...filter, q: typed, ...part }));
  return (
    <search class="row">
      <SearchBox label={words.runs.search} typed={typed} onType={setTyped} />
      <select
        aria-label={words.runs.status}
        value={filter.status}
        onChange={({ currentTarget }) => change({ status: currentTarget.value })}
      >
        <option value="">{words.runs.anyStatus}</option>
        {Object.entries(words.status).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label={words.runs.skill}
        value={filter.skill}
        onChange={({ currentTarget }) => change({ skill: currentTarget.value })}
      >
        <option value="">{words.runs.anySkill}</option>
        {skills.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <label class="row tight">
        <input
          type="checkbox"
          checked={filter.helpful === "false"}
          onChange={({ currentTarget }) => change({ helpful: currentTarget.checked ? "false" : "" })}
        />
        {words.runs.onlyUnhelpful}
      </label>
    </search>
  );
}

function Row({ run }: { run: RunSummary }): VNode {
  const { format } = useLocale();
  return (
    <tr>
      <td>
        <a class="clip" href={`#/runs/${run.id}`}>
          {run.text || run.id}
        </a>
        {run.unasked && (
          <small class="narrow-only clip">
            <Asker {...run} />
          </small>
        )}
      </td>
      <td>
        <Status run={run} />
      </td>
      <td>
        <Asker {...run} />
      </td>
      <td>{run.skill ?? "–"}</td>
      <td>{run.channel}</td>
      <td>{format.duration(run.workedMs)}</td>
      <td>{format.number(run.tokens)}</td>
      <td>{format.number(run.cachedTokens)}</td>
      <td>
        <time dateTime={run.at}>{format.moment(run.at)}</time>
      </td>
    </tr>
  );
}
