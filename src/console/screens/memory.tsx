import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { KeptNote, NoteList, ShownNote } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { ConfirmButton } from "../parts/confirm.tsx";
import { Page, SearchBox } from "../parts/page.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { request, withQuery } from "../request.ts";
import { useAction, useResource } from "../resource.ts";
import { useTypedSearch } from "../route.ts";
import { MEMORY_WORDS } from "../wording/memory.ts";

/** Shows what a change came to, and the list as it then stands. */
type Changing = { onChange(notice: string): Promise<void> };

function useWords(): (typeof MEMORY_WORDS)["en"] {
  return MEMORY_WORDS[useLocale().language];
}

function addressOf(q: string, page = 1): string {
  return withQuery("#/memory", { q, page: page > 1 ? String(page) : null });
}

export function Memory({ query }: { query: URLSearchParams }): VNode {
  const words = useWords();
  const { admin } = useSession().session;
  const q = query.get("q") ?? "";
  const list = useResource<NoteList>(withQuery("notes", { q, page: query.get("page") }));
  const [typed, setTyped] = useTypedSearch(q, (text) => location.replace(addressOf(text)));
  const [notice, setNotice] = useState("");
  function onChange(text: string): Promise<void> {
    setNotice(text);
    return list.reload();
  }
  useEffect(() => {
    if (!list.data) return;
    // Forgetting the only note of the last page leaves that page empty.
    const last = Math.max(1, Math.ceil(list.data.total / list.data.pageSize));
    if (list.data.page > last) location.replace(addressOf(q, last));
  }, [list.data]);
  return (
    <Page title={useLocale().words.nav.memory} lead={admin ? words.leadForAdmins : words.lead}>
      <Add onChange={onChange} />
      <p class="exact" role="status">
        {notice}
      </p>
      <search class="row">
        <SearchBox label={words.search} typed={typed} onType={setTyped} />
      </search>
      <Loaded from={list}>
        {(data) =>
          data.notes.length === 0 ? (
            <Empty icon={q ? "search" : "memory"} {...(q ? words.noMatch : words.empty)} />
          ) : (
            <>
              <ul class="panel notes" aria-label={words.notes}>
                {data.notes.map((note) => (
                  <Note key={note.id} note={note} onChange={onChange} />
                ))}
              </ul>
              <Pager q={q} list={data} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Add({ onChange }: Changing): VNode {
  const words = useWords().add;
  const [text, setText] = useState("");
  const { busy, error, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    void run(async () => {
      const { notice } = await request<KeptNote>("POST", "notes", { text });
      setText("");
      location.replace(addressOf(""));
      await onChange(notice);
    });
  }
  return (
    <form class="panel stack" onSubmit={submit}>
      <label class="field">
        <span>{words.label}</span>
        <textarea
          required
          rows={2}
          placeholder={words.example}
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </label>
      <Failure error={error} />
      <div class="row">
        <button type="submit" class="primary" aria-disabled={busy}>
          {words.submit}
        </button>
        <small class="grow">{words.hint}</small>
      </div>
    </form>
  );
}

function Note({ note: { id, text, author, room, at }, onChange }: { note: ShownNote } & Changing): VNode {
  const words = useWords();
  const { format } = useLocale();
  const forget = (): Promise<void> =>
    request("DELETE", `notes/${id}`).then(() => onChange(words.forgotten(id)));
  return (
    <li>
      <div class="grow">
        <p class="exact">{text}</p>
        <p class="row muted small">
          <span class={room ? "badge good exact" : "badge"}>{room ? words.room(room) : words.private}</span>
          <span>{words.added(author.name, format.dated(at))}</span>
          <code>{id}</code>
        </p>
      </div>
      <ConfirmButton label={words.forget} question={words.confirm} subject={text} act={forget} />
    </li>
  );
}

function Pager({ q, list: { notes, total, page, pageSize } }: { q: string; list: NoteList }): VNode {
  const words = useWords();
  const { number } = useLocale().format;
  const before = (page - 1) * pageSize;
  const last = before + notes.length;
  const link = (to: number, text: string): VNode => (
    <a class="button" href={addressOf(q, to)}>
      {text}
    </a>
  );
  return (
    <nav class="row" aria-label={words.pages}>
      <span class="grow muted">{words.range(number(before + 1), number(last), number(total))}</span>
      {page > 1 && link(page - 1, words.newer)}
      {last < total && link(page + 1, words.older)}
    </nav>
  );
}
