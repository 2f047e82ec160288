import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { DeliveryState, RunDetail, TimelineEvent } from "../../http/api/shapes.ts";
import type { Part } from "../../parts/part.ts";
import { useLocale } from "../context.ts";
import { Asker } from "../parts/asker.tsx";
import { CardView } from "../parts/card.tsx";
import { Hindrance } from "../parts/hindrance.tsx";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { MessageParts } from "../parts/message-parts.tsx";
import { Figures } from "../parts/page.tsx";
import { Picture } from "../parts/picture.tsx";
import { SavedCase } from "../parts/saved-case.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { RequestError } from "../request.ts";
import { useResource } from "../resource.ts";
import type { Words } from "../wording/en.ts";

type Shown = TimelineEvent | { kind: "parts"; at: string; ms: null; title: string; parts: Part[] };

export function Run({ id }: { id: string }): VNode {
  const { words } = useLocale();
  const run = useResource<RunDetail>(`runs/${id}`, (data) =>
    data?.status === "working" || data?.status === "waiting" || data?.trouble === "delayed" ? 2000 : null,
  );
  const missing = run.error instanceof RequestError && run.error.status === 404;
  return (
    <div class="page">
      <a class="back" href="#/runs">
        <Icon name="back" />
        {words.nav.runs}
      </a>
      {missing ? (
        <Empty icon="search" {...words.run.missing} />
      ) : (
        <Loaded from={run}>{(data) => <Detail key={data.id} run={data} />}</Loaded>
      )}
    </div>
  );
}

function Detail({ run }: { run: RunDetail }): VNode {
  const { words, format } = useLocale();
  const { runs } = words;
  const [saving, setSaving] = useState(false);
  const { at, parts, timeline } = run;
  const title = run.unasked ? words.unasked.payload : words.run.parts.title;
  const events: Shown[] = parts ? [{ kind: "parts", at, ms: null, title, parts }, ...timeline] : timeline;
  return (
    <>
      <header>
        <h1 class={run.text.length > 120 ? "exact long" : "exact"}>{run.text || runs.noText}</h1>
        <p class="muted">
          {format.moment(run.at)} · {run.channel} · <code>{run.id}</code>
        </p>
      </header>
      <Figures
        figures={[
          [runs.status, <Status key="status" run={run} />],
          [runs.person, <Asker key="asker" {...run} />],
          [runs.skill, run.skill ?? "–"],
          [runs.worked, format.duration(run.workedMs)],
          [runs.tokens, format.number(run.tokens)],
          [runs.cachedTokens, format.number(run.cachedTokens)],
        ]}
      />
      {run.status !== "control" && run.status !== "reset" && (
        <div class="row">
          <button type="button" aria-expanded={saving} onClick={() => setSaving(!saving)}>
            <Icon name="plus" />
            {words.run.evalCase.save}
          </button>
        </div>
      )}
      {saving && <SavedCase runId={run.id} />}
      <h2>{words.run.timeline}</h2>
      {events.length === 0 && <p class="muted">{words.run.noSteps}</p>}
      <ol class="timeline" aria-label={words.run.timeline}>
        {events.map((event, index) => (
          <Step key={index} event={event} />
        ))}
      </ol>
      {run.status === "silent" && <p class="muted">{(run.unasked ? words.unasked : words.run).silent}</p>}
    </>
  );
}

function Step({ event }: { event: Shown }): VNode {
  const { words, format } = useLocale();
  const { icon, title, note, body, failed } = describe(event, words);
  return (
    <li class={failed ? "failed" : undefined}>
      <span class="dot">
        <Icon name={icon} />
      </span>
      <div class="step">
        <div class="row">
          <h3>{title}</h3>
          <span class="grow muted">{note}</span>
          {event.ms !== null && <span class="badge">{format.duration(event.ms)}</span>}
          <time class="muted small" dateTime={event.at}>
            {format.clock(event.at)}
          </time>
        </div>
        {body}
      </div>
    </li>
  );
}

type Description = {
  icon: IconName;
  title: ComponentChildren;
  note?: string;
  body?: ComponentChildren;
  failed?: boolean;
};

function describe(event: Shown, { run: words, delivery }: Words): Description {
  const fault = (text: string | null): ComponentChildren => text && <p class="notice bad exact">{text}</p>;
  const answer = (text: string): ComponentChildren =>
    text && (
      <div class="panel">
        <Markdown text={text} />
      </div>
    );
  const fold = (label: string, text: string): VNode => (
    <details>
      <summary>{label}</summary>
      <pre>{text}</pre>
    </details>
  );
  const posted = (state: DeliveryState, text = ""): Omit<Description, "title"> => ({
    icon: "chat",
    note: state.delivery === "sent" ? delivery.sent[state.way] : delivery[state.delivery],
    failed: state.delivery === "failed",
    body: (
      <>
        {state.error && (
          <div class={state.delivery === "failed" ? "notice bad" : "notice warn"}>
            <Hindrance obstacle={state.obstacle} error={state.error} />
          </div>
        )}
        {answer(text)}
      </>
    ),
  });
  switch (event.kind) {
    case "parts":
      return { icon: "chat", title: event.title, body: <MessageParts parts={event.parts} /> };
    case "route":
      return { icon: "skills", title: words.routed(event.skill), note: words.by[event.by] };
    case "turn":
      return {
        icon: "turn",
        title: words.turn,
        note: words.tokens(event.inputTokens, event.outputTokens, event.cachedTokens),
        body: answer(event.text),
      };
    case "call":
      return {
        icon: "tool",
        title: <code>{event.tool}</code>,
        note: event.failure ? words.callFailed : (words.calls[event.state] ?? event.state),
        failed: event.failure !== null,
        body: (
          <>
            {fault(event.failure && (event.result ?? event.failure))}
            {fold(words.args, JSON.stringify(event.args, null, 2))}
            {!event.failure && event.result !== null && fold(words.result, event.result)}
            {event.parts && (
              <details>
                <summary>{words.parts.ofResult}</summary>
                <MessageParts parts={event.parts} />
              </details>
            )}
          </>
        ),
      };
    case "wait":
      return {
        icon: event.question ? "question" : "clock",
        title: event.question ? words.question : words.wait,
        note: event.card.status,
        body: (
          <details>
            <summary>{event.card.summary}</summary>
            <CardView card={event.card} />
          </details>
        ),
      };
    case "file":
      return {
        icon: "download",
        title: words.parts.file,
        body: (
          <a class="button file" href={event.url} download={event.name}>
            {event.name}
          </a>
        ),
      };
    case "reply":
      return { title: words.reply, ...posted(event, event.markdown) };
    case "picture":
      // The answer itself arrived, so this is never shown as a failure.
      return {
        ...{ icon: "chat", title: words.parts.image, note: posted(event).note },
        body: (
          <>
            {event.error && <p class="muted small exact">{event.error}</p>}
            <Picture {...event} />
          </>
        ),
      };
    case "message":
      return { title: delivery.to(delivery.what[event.what], event.to), ...posted(event) };
    case "error":
      return { icon: "alert", title: words.error, failed: true, body: fault(event.message) };
  }
}
