import type { ComponentChildren, VNode } from "preact";
import type { ConfiguredList, ConfiguredSchedule, ConfiguredTrigger } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";
import { Facts } from "../parts/page.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { useResource } from "../resource.ts";
import { SCHEDULE_WORDS } from "../wording/schedules.ts";

const POLL_MS = 10_000;

/** The config's schedules and triggers, which only that file can change. */
export function Configured(): VNode {
  const words = SCHEDULE_WORDS[useLocale().language];
  const list = useResource<ConfiguredList>("schedules/config", () => POLL_MS);
  const section = (title: string, panels: VNode[]): ComponentChildren =>
    panels.length > 0 && (
      <section class="stack" aria-label={title}>
        <h2>{title}</h2>
        <div class="grid">{panels}</div>
      </section>
    );
  return (
    <Loaded from={list}>
      {({ schedules, triggers }) =>
        schedules.length + triggers.length === 0 ? (
          <Empty icon="schedules" {...words.empty.config} />
        ) : (
          <>
            <p class="muted">{words.readOnly}</p>
            {section(
              words.triggers,
              triggers.map((trigger) => <Trigger key={trigger.name} {...trigger} />),
            )}
            {section(
              words.schedules,
              schedules.map((schedule, index) => <Schedule key={index} {...schedule} />),
            )}
          </>
        )
      }
    </Loaded>
  );
}

function Trigger({
  name,
  source,
  when,
  run,
  to,
  as,
  quiet,
  perHour,
  runs,
  lastAt,
}: ConfiguredTrigger): VNode {
  const { language, format } = useLocale();
  const words = SCHEDULE_WORDS[language];
  const { trigger } = words;
  return (
    <article class="panel stack" aria-label={name}>
      <div>
        <h3>{name}</h3>
        <p class="exact">{run}</p>
      </div>
      <Facts
        facts={[
          [trigger.source, <code key="source">{source}</code>],
          [trigger.when, when && <code>{when}</code>],
          [words.to, to],
          [words.as, as],
          [trigger.ceiling, trigger.perHour(format.number(perHour))],
          [trigger.runs, format.number(runs)],
          [trigger.last, lastAt ? format.dated(lastAt) : words.never],
        ]}
      />
      {quiet && <small>{words.quiet}</small>}
    </article>
  );
}

function Schedule({ run, when, timezone, to, as, quiet, nextAt }: ConfiguredSchedule): VNode {
  const { language, format } = useLocale();
  const words = SCHEDULE_WORDS[language];
  return (
    <article class="panel stack" aria-label={run}>
      <h3 class="exact">{run}</h3>
      <Facts
        facts={[
          [words.when, when],
          [words.zone, timezone],
          [words.to, to],
          [words.as, as],
          [words.next, format.dated(nextAt, timezone)],
        ]}
      />
      {quiet && <small>{words.quiet}</small>}
    </article>
  );
}
