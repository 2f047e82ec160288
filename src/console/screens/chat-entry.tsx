import type { VNode } from "preact";
import type { ChatEntry, ChatThread } from "../../http/api/shapes.ts";
import { useLocale } from "../context.ts";
import { Asker } from "../parts/asker.tsx";
import { DecidableCard, Heading } from "../parts/card.tsx";
import { FileChip } from "../parts/file-chip.tsx";
import { Icon } from "../parts/icon.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Picture } from "../parts/picture.tsx";
import { Failure } from "../parts/states.tsx";
import { request } from "../request.ts";
import { useAction } from "../resource.ts";

export function Entry({ entry, onChange }: { entry: ChatEntry; onChange(): Promise<void> }): VNode {
  switch (entry.kind) {
    case "asked":
      return <Asked {...entry} />;
    case "unasked":
      return <Unasked {...entry} />;
    case "heading":
      return <Heading card={entry.card} />;
    case "card":
      return <DecidableCard card={entry.card} mayApprove={entry.mayApprove} onAnswer={onChange} />;
    case "file":
      return (
        <a class="button file" href={entry.url} download={entry.name}>
          <Icon name="download" />
          {entry.name}
        </a>
      );
    case "picture":
      return <Picture {...entry} />;
    case "reply":
      return <Reply reply={entry} onChange={onChange} />;
  }
}

function Asked({ text, files = [] }: ChatEntry & { kind: "asked" }): VNode {
  const { chat } = useLocale().words;
  return (
    <div class="said">
      {files.length > 0 && (
        <ul class="file-chips" aria-label={chat.sentFiles}>
          {files.map(({ name, size }, index) => (
            <FileChip key={index} name={name} size={size} />
          ))}
        </ul>
      )}
      {text && <p class="asked exact">{text}</p>}
    </div>
  );
}

function Unasked({ by, user, at }: ChatEntry & { kind: "unasked" }): VNode {
  const { format } = useLocale();
  return (
    <p class="unasked muted small">
      <Asker user={user} unasked={by} />
      <time dateTime={at}>{format.moment(at)}</time>
    </p>
  );
}

function Reply({
  reply,
  onChange,
}: {
  reply: ChatEntry & { kind: "reply" };
  onChange(): Promise<void>;
}): VNode {
  const { words, format } = useLocale();
  const { run, error } = useAction();
  const mark = (helpful: boolean): VNode => {
    const label = helpful ? words.chat.helpful : words.chat.unhelpful;
    return (
      <button
        type="button"
        class="quiet"
        title={label}
        aria-label={label}
        aria-pressed={reply.helpful === helpful}
        onClick={() => run(() => request("POST", `runs/${reply.runId}/mark`, { helpful }).then(onChange))}
      >
        <Icon name={helpful ? "up" : "down"} />
      </button>
    );
  };
  return (
    <div class="reply">
      <Markdown text={reply.markdown} />
      <div class="row muted small">
        <time dateTime={reply.at}>{format.hour(reply.at)}</time>
        {!reply.hidden && <a href={`#/runs/${reply.runId}`}>{words.viewRun}</a>}
        {reply.markable && (
          <span>
            {mark(true)}
            {mark(false)}
          </span>
        )}
      </div>
      <Failure error={error} />
    </div>
  );
}

export function Progress({ preview }: Pick<ChatThread, "preview">): VNode {
  const { chat } = useLocale().words;
  return (
    <div class="reply">
      {preview?.text && <Markdown text={preview.text} />}
      <p class="row muted" role="status">
        <span class="spinner" />
        {preview?.running.length ? chat.running(preview.running) : chat.working}
      </p>
    </div>
  );
}
