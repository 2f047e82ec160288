import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ChatList, ChatThread } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { randomId, request } from "../request.ts";
import { type Resource, useAction, useResource } from "../resource.ts";
import { useUnread } from "../unread.ts";
import { Entry, Progress } from "./chat-entry.tsx";
import { Composer, type Draft } from "./composer.tsx";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 3000;
/** A trigger or a schedule can open a thread at any time. */
const LIST_POLL_MS = 5000;
const CHIPS = 4;
const NO_FILES: File[] = [];

export function Chat({ thread }: { thread: string | null }): VNode {
  const { words, format } = useLocale();
  const list = useResource<ChatList>("chat", () => LIST_POLL_MS);
  const [open, setOpen] = useState(false);
  // A new chat has its id before its first message, so that sending it redraws nothing.
  const id = useMemo(() => thread ?? randomId(), [thread]);
  const unread = useUnread(list.data?.threads ?? [], id).map(({ thread }) => thread);
  useEffect(() => setOpen(false), [thread]);
  return (
    <div class="chat">
      <h1 class="unseen">{words.nav.chat}</h1>
      <nav class={open ? "threads open" : "threads"} aria-label={words.chat.threads}>
        <div class="row">
          <a class="button grow" href="#/chat">
            <Icon name="plus" />
            {words.chat.start}
          </a>
          <button
            type="button"
            class="threads-toggle grow"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Icon name="clock" />
            {words.chat.threads}
            {unread.length > 0 && <span class="badge warn">{unread.length}</span>}
          </button>
        </div>
        <ul>
          {list.data?.threads.map(({ thread, title, at }) => (
            <li key={thread}>
              <a
                href={`#/chat/${encodeURIComponent(thread)}`}
                aria-current={encodeURIComponent(thread) === id}
              >
                <span class="clip">{title}</span>
                <time class="muted small" dateTime={at}>
                  {format.moment(at)}
                </time>{" "}
                {unread.includes(thread) && <span class="badge warn">{words.chat.unread}</span>}
              </a>
            </li>
          ))}
          {list.data?.threads.length === 0 && <li class="muted small none">{words.chat.noThreads}</li>}
        </ul>
      </nav>
      <Conversation key={id} id={id} isNew={thread === null} list={list} />
    </div>
  );
}

function Conversation({ id, isNew, list }: { id: string; isNew: boolean; list: Resource<ChatList> }): VNode {
  const { words } = useLocale();
  const { refresh } = useSession();
  const thread = useResource<ChatThread>(`chat/${id}`, (data) => (data?.busy ? BUSY_POLL_MS : IDLE_POLL_MS));
  const { entries = [], busy = false, preview = null } = thread.data ?? {};
  const sending = useAction();
  const unsent = useRef<(Draft & { key: string }) | null>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  // An alert is read from its heading down to its card, so it opens at the top.
  useLayoutEffect(() => {
    const [first] = entries;
    const box = scroller.current;
    if (box && first?.kind === "unasked" && entries.every(({ runId }) => runId === first.runId))
      following.current = isAtEnd(box);
  }, [entries.length > 0]);
  useLayoutEffect(() => {
    if (following.current && entries.length > 0) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [entries.length, busy, preview?.text, list.data?.suggestions.length]);
  // A message can answer or withdraw a card, so the count changes without a click too.
  const cards = entries.flatMap((entry) => (entry.kind === "card" ? entry.card.buttons.length : [])).join();
  useEffect(() => void (cards && refresh()), [cards]);

  function send(draft: Draft, onSent?: () => void): void {
    void sending.run(async () => {
      // Sending again after a lost answer repeats the key, and so asks only once.
      const last = unsent.current;
      const key = last?.text === draft.text && last.files === draft.files ? last.key : randomId();
      unsent.current = { ...draft, key };
      await request("POST", `chat/${id}`, bodyOf(key, draft));
      unsent.current = null;
      following.current = true;
      onSent?.();
      if (isNew) location.replace(`#/chat/${id}`);
      await Promise.all([thread.reload(), list.reload()]);
    });
  }
  const pick = (text: string): void => send({ text, files: NO_FILES });
  const welcome = <Welcome list={list} onPick={pick} />;
  return (
    <section class="conversation">
      <div
        class="scroller"
        ref={scroller}
        onScroll={({ currentTarget: box }) => {
          following.current = isAtEnd(box);
        }}
      >
        <div class="column">
          {isNew ? welcome : <Loaded from={thread}>{() => entries.length === 0 && !busy && welcome}</Loaded>}
          <div class="entries" role="log" aria-label={words.chat.messages}>
            {entries.map((entry) => (
              <Entry key={entry.id} entry={entry} onChange={thread.reload} />
            ))}
          </div>
          {busy && <Progress preview={preview} />}
        </div>
      </div>
      <div class="column compose">
        <Failure error={sending.error} />
        {entries.length > 0 && (
          <div class="chips">
            {list.data?.suggestions.slice(0, CHIPS).map(({ label, text }) => (
              <button key={text} type="button" title={text} onClick={() => pick(text)}>
                {label}
              </button>
            ))}
          </div>
        )}
        <Composer busy={sending.busy} onSend={send} />
      </div>
    </section>
  );
}

function isAtEnd(box: HTMLElement): boolean {
  return box.scrollHeight - box.scrollTop - box.clientHeight < 80;
}

function bodyOf(key: string, { text, files }: Draft): object {
  const fields = { key, text, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  if (files.length === 0) return fields;
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const file of files) form.append("file", file);
  return form;
}

function Welcome({ list, onPick }: { list: Resource<ChatList>; onPick(text: string): void }): VNode {
  const { chat } = useLocale().words;
  const { hasModel } = useSession().session;
  return (
    <Empty icon="chat" title={chat.welcome} hint={hasModel ? chat.promise : chat.noModel}>
      <Loaded from={list}>
        {({ suggestions }) => (
          <div class="suggestions">
            {suggestions.map(({ label, text }) => (
              <button key={text} type="button" onClick={() => onPick(text)}>
                <strong>{label}</strong>
                <code>{text}</code>
              </button>
            ))}
          </div>
        )}
      </Loaded>
    </Empty>
  );
}
