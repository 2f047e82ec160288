import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { ScheduleList, ShownSchedule } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { ConfirmButton } from "../parts/confirm.tsx";
import { Facts, Page, Tabs } from "../parts/page.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { request } from "../request.ts";
import { useAction, useLoaded } from "../resource.ts";
import { SCHEDULE_WORDS } from "../wording/schedules.ts";
import { Configured } from "./schedules-config.tsx";

const VIEWS = ["mine", "all", "config"] as const;
const TONES = { active: "good", paused: "warn", stopped: "bad", done: "" };
const PAGE = 50;
const POLL_MS = 5000;

export function Schedules({ query }: { query: URLSearchParams }): VNode {
  const { words: common, language } = useLocale();
  const words = SCHEDULE_WORDS[language];
  const { admin } = useSession().session;
  const view = VIEWS.find((name) => admin && name === query.get("view")) ?? "mine";
  const tabs = VIEWS.map((name) => ({
    href: `#/schedules?view=${name}`,
    text: words.views[name],
    current: name === view,
  }));
  return (
    <Page
      title={common.nav.schedules}
      lead={words.lead}
      actions={admin && <Tabs label={common.nav.schedules} tabs={tabs} />}
    >
      {view === "config" ? <Configured /> : <List key={view} view={view} />}
    </Page>
  );
}

function List({ view }: { view: "mine" | "all" }): VNode {
  const { language, format } = useLocale();
  const words = SCHEDULE_WORDS[language];
  const { hasModel } = useSession().session;
  const limit = useRef(PAGE);
  const load = (): Promise<ScheduleList> => request("GET", `schedules?view=${view}&limit=${limit.current}`);
  const list = useLoaded(view, load, () => POLL_MS);
  const [notice, setNotice] = useState("");
  // Pausing one changes its rank, which must not slide another's button under the pointer.
  const places = useRef(new Map<string, number>()).current;
  for (const { id } of list.data?.schedules ?? []) if (!places.has(id)) places.set(id, places.size);
  const placeOf = ({ id }: ShownSchedule): number => places.get(id) ?? 0;
  function onChange(text = ""): Promise<void> {
    setNotice(text);
    return list.reload();
  }
  function more(): void {
    limit.current += PAGE;
    void list.reload();
  }
  return (
    <Loaded from={list}>
      {({ schedules, total }) => (
        <>
          <p role="status">{notice}</p>
          {total === 0 && (
            <Empty icon="schedules" {...words.empty[view]}>
              {!hasModel && <p class="muted small">{words.needsModel}</p>}
            </Empty>
          )}
          <div class="grid">
            {[...schedules]
              .sort((a, b) => placeOf(a) - placeOf(b))
              .map((schedule) => (
                <Schedule key={schedule.id} schedule={schedule} onChange={onChange} />
              ))}
          </div>
          {total > schedules.length && (
            <button type="button" class="load-more" onClick={more}>
              {words.more(format.number(total - schedules.length))}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

function Schedule(props: { schedule: ShownSchedule; onChange(notice?: string): Promise<void> }): VNode {
  const { schedule, onChange } = props;
  const { id, kind, text, when, timezone, state, stopped, nextAt, last, actions } = schedule;
  const { words: common, language, format } = useLocale();
  const words = SCHEDULE_WORDS[language];
  const { busy, error, run } = useAction();
  const toggle = actions.find((action) => action !== "delete");
  const result = last && (
    <span class="row">
      <Status run={{ status: last.status, trouble: null, helpful: null }} />
      <span>{format.dated(last.at, timezone)}</span>
      <a href={`#/runs/${last.runId}`}>{common.viewRun}</a>
    </span>
  );
  return (
    <article class="panel stack schedule" aria-label={`${words.kinds[kind]} ${id}`}>
      <div class="row">
        <span class="grow muted small">
          {words.kinds[kind]} <code>{id}</code>
        </span>
        <span class={`badge ${TONES[state]}`}>{words.states[state]}</span>
      </div>
      {text === null ? <p class="muted">{words.privateWords}</p> : <h2 class="exact">{text}</h2>}
      {stopped && <p class="notice bad">{words.stopped(stopped)}</p>}
      <Facts
        facts={[
          [words.owner, !schedule.own && schedule.owner.name],
          [words.when, when],
          [words.zone, timezone],
          [words.where, schedule.where],
          [words.next, nextAt ? format.dated(nextAt, timezone) : "–"],
          [words.last, result ?? words.never],
        ]}
      />
      {schedule.quiet && <small>{words.quiet}</small>}
      <Failure error={error} />
      <footer class="row">
        {toggle && (
          <button
            type="button"
            aria-disabled={busy}
            onClick={() => run(() => request("POST", `schedules/${id}/${toggle}`).then(() => onChange()))}
          >
            {words.actions[toggle]}
          </button>
        )}
        <ConfirmButton
          label={words.actions.delete}
          question={words.confirm[kind]}
          subject={`${text ?? schedule.owner.name}\n${when}`}
          act={() => request("DELETE", `schedules/${id}`).then(() => onChange(words.deleted(id)))}
        />
      </footer>
    </article>
  );
}
