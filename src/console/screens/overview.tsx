import type { VNode } from "preact";
import type { Overview } from "../../http/api/shapes.ts";
import type { Health } from "../../runtime/health.ts";
import { useLocale } from "../context.ts";
import { Hindrance } from "../parts/hindrance.tsx";
import { Figures, Page, Table, Tabs } from "../parts/page.tsx";
import { Plot } from "../parts/plot.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { useResource } from "../resource.ts";

const PERIODS = ["1", "7", "30"] as const;
const TIME_UNITS = [1000, 60_000, 3_600_000, 86_400_000];

export function OverviewScreen({ query }: { query: URLSearchParams }): VNode {
  const {
    words: { nav, overview: words },
    format,
  } = useLocale();
  const days = PERIODS.find((days) => days === query.get("days")) ?? "7";
  const overview = useResource<Overview>(`overview?days=${days}`, () => 15_000);
  const tabs = PERIODS.map((period) => ({
    href: `#/overview?days=${period}`,
    text: words.periods[period],
    current: period === days,
  }));
  return (
    <Page title={nav.overview} lead={words.lead} actions={<Tabs label={words.period} tabs={tabs} />}>
      <Loaded from={overview}>
        {({ totals, points, undelivered, database, channels, servers }) => (
          <>
            <Figures
              figures={[
                [words.runs, format.number(totals.runs)],
                [words.failures, format.number(totals.failures)],
                [words.approval, format.duration(totals.medianApprovalMs)],
                [words.tokens, format.number(totals.tokens)],
                [words.cachedTokens, format.number(totals.cachedTokens)],
                [
                  words.pending,
                  <a key="pending" href="#/approvals?view=all">
                    {format.number(totals.pending)}
                  </a>,
                ],
              ]}
            />
            {undelivered.length > 0 && <NotDelivered groups={undelivered} />}
            {totals.runs === 0 ? (
              <Empty icon="overview" {...words.empty} />
            ) : (
              <Plots points={points} label={days === "1" ? format.hour : format.day} />
            )}
            <h2>{words.health}</h2>
            <Table columns={words.healthColumns}>
              <Connection name={words.database} kind={words.storage} health={database} />
              {Object.entries(channels).map(([name, health]) => (
                <Connection key={name} name={name} kind={words.channel} health={health} />
              ))}
              {Object.entries(servers).map(([name, health]) => (
                <Connection key={name} name={name} kind={words.server} health={health} />
              ))}
            </Table>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NotDelivered({ groups }: { groups: Overview["undelivered"] }): VNode {
  const { words, format } = useLocale();
  return (
    <>
      <h2>{words.delivery.title}</h2>
      <Table columns={words.delivery.columns}>
        {groups.map(({ channel, state, obstacle, error, count }) => {
          const trouble = state === "failed" ? "undelivered" : "delayed";
          return (
            <tr key={channel + state + error}>
              <td>{channel}</td>
              <td>
                <span class={state === "failed" ? "badge bad" : "badge warn"}>{words.status[trouble]}</span>
              </td>
              <td>
                <a href={`#/runs?status=${trouble}`}>{format.number(count)}</a>
              </td>
              <td class="exact">
                <Hindrance obstacle={obstacle} error={error} />
              </td>
            </tr>
          );
        })}
      </Table>
    </>
  );
}

function Plots({ points, label }: { points: Overview["points"]; label(at: string): string }): VNode {
  const {
    words: { overview: words },
    format,
  } = useLocale();
  const series = (
    name: Exclude<keyof Overview["points"][number], "at">,
  ): { label: string; value: number | null }[] =>
    points.map((point) => ({ label: label(point.at), value: point[name] }));
  return (
    <>
      <div class="grid">
        <Plot title={words.runs} points={series("runs")} show={format.compact} />
        <Plot title={words.failures} points={series("failures")} show={format.compact} tone="bad" />
        <Plot
          title={words.approval}
          points={series("medianApprovalMs")}
          show={format.duration}
          units={TIME_UNITS}
        />
        <Plot title={words.tokens} points={series("tokens")} show={format.compact} />
      </div>
      <details>
        <summary>{words.asTable}</summary>
        <Table
          columns={[
            words.period,
            words.runs,
            words.failures,
            words.approval,
            words.tokens,
            words.cachedTokens,
          ]}
        >
          {points.map(({ at, runs, failures, medianApprovalMs, tokens, cachedTokens }) => (
            <tr key={at}>
              <td>{label(at)}</td>
              <td>{format.number(runs)}</td>
              <td>{format.number(failures)}</td>
              <td>{format.duration(medianApprovalMs)}</td>
              <td>{format.number(tokens)}</td>
              <td>{format.number(cachedTokens)}</td>
            </tr>
          ))}
        </Table>
      </details>
    </>
  );
}

function Connection({ name, kind, health }: { name: string; kind: string; health: Health }): VNode {
  const {
    words: { overview: words },
    format,
  } = useLocale();
  const figures = Object.entries(health.figures ?? {}).map(
    ([name, value]) => `${name}: ${format.number(value)}`,
  );
  return (
    <tr>
      <td>{name}</td>
      <td class="muted">{kind}</td>
      <td>
        <span class={health.ready ? "badge good" : "badge bad"}>
          {health.ready ? words.ready : words.down}
        </span>
      </td>
      <td class="muted exact">{[health.detail, ...figures].filter(Boolean).join(" · ") || "–"}</td>
    </tr>
  );
}
