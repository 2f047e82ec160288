import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Connection, ConnectionList, ConnectionNotice, SignInLink } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { Page, Table } from "../parts/page.tsx";
import { Empty, Failure, Loaded } from "../parts/states.tsx";
import { request } from "../request.ts";
import { useAction, useResource } from "../resource.ts";
import { CONNECTION_WORDS } from "../wording/connections.ts";

/** `reload` also shows what a change came to. */
type Reloading = { reload(result: ConnectionNotice): Promise<void> };

/** A sign-in ends in another tab. */
const POLL_MS = 3000;

function useWords(): (typeof CONNECTION_WORDS)["en"] {
  return CONNECTION_WORDS[useLocale().language];
}

export function Connections(): VNode {
  const words = useWords();
  const list = useResource<ConnectionList>("connections", () => POLL_MS);
  const [notice, setNotice] = useState("");
  const reload = (result: ConnectionNotice): Promise<void> => {
    setNotice(result.notice);
    return list.reload();
  };
  return (
    <Page title={useLocale().words.nav.connections} lead={words.lead}>
      <Loaded from={list}>
        {({ services, others }) => (
          <>
            {services.length + others.length === 0 && <Empty icon="connections" {...words.empty} />}
            <p class="exact" role="status">
              {notice}
            </p>
            <div class="grid">
              {services.map((each) => (
                // A new connection starts its panel afresh, without the link that made it.
                <Service key={`${each.service} ${each.connection?.id}`} {...each} reload={reload} />
              ))}
            </div>
            {services.some(({ offered }) => offered) && <Finish reload={reload} />}
            {others.length > 0 && <Others connections={others} reload={reload} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Service(props: ConnectionList["services"][number] & Reloading): VNode {
  const { service, shared, offered, down, connection, reload } = props;
  const words = useWords();
  const { format } = useLocale();
  const mayManage = useSession().session.admin || !shared;
  const [link, setLink] = useState<SignInLink | null>(null);
  const { busy, error, run } = useAction();
  const connect = (): Promise<void> =>
    run(async () => setLink(await request<SignInLink>("POST", "connections/link", { service })));
  return (
    <article class="panel stack" aria-label={service}>
      <div class="row">
        <h2 class="grow">{service}</h2>
        {shared && <span class="badge">{words.shared}</span>}
        {down && <span class="badge warn">{words.down}</span>}
        <State connection={connection} />
      </div>
      {connection && (
        <div>
          <strong class="exact">{connection.account}</strong>
          <p class="muted small">{words.since(connection.by.name, format.moment(connection.at))}</p>
          {connection.scope && (
            <p class="muted small">
              {words.scope} <code>{connection.scope}</code>
            </p>
          )}
        </div>
      )}
      <Failure error={error} />
      {link && <p class="muted small">{words.until(format.hour(link.expiresAt))}</p>}
      {mayManage ? (
        <div class="row">
          {link ? (
            <a
              class="button primary"
              href={link.url}
              target="_blank"
              rel="noreferrer"
              onClick={() => setTimeout(setLink, 0, null)}
            >
              {words.open(service)}
            </a>
          ) : (
            offered &&
            (!connection || connection.lapsed) && (
              <button type="button" class="primary" aria-disabled={busy} onClick={connect}>
                {words.connect}
              </button>
            )
          )}
          {connection && <Disconnect connection={connection} reload={reload} />}
        </div>
      ) : (
        <p class="muted small">{words.forAdmins}</p>
      )}
    </article>
  );
}

function State({ connection }: { connection: Connection | null }): VNode {
  const state = connection ? (connection.lapsed ? "lapsed" : "connected") : "none";
  const tone = { connected: "good", lapsed: "warn", none: "" }[state];
  return <span class={`badge ${tone}`}>{useWords().states[state]}</span>;
}

function Disconnect({ connection, reload }: { connection: Connection } & Reloading): VNode {
  const { busy, error, run } = useAction();
  const disconnect = (): Promise<void> =>
    run(() => request<ConnectionNotice>("DELETE", `connections/${connection.id}`).then(reload));
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={disconnect}>
        {useWords().disconnect}
      </button>
      <Failure error={error} />
    </>
  );
}

function Finish({ reload }: Reloading): VNode {
  const words = useWords().finish;
  const [text, setText] = useState("");
  const { busy, error, run } = useAction();
  function submit(event: Event): void {
    event.preventDefault();
    void run(async () => {
      await reload(await request<ConnectionNotice>("POST", "connections/proof", { text }));
      setText("");
    });
  }
  return (
    <form class="panel stack" onSubmit={submit}>
      <h2>{words.title}</h2>
      <label class="field">
        <span>{words.label}</span>
        <input
          autocomplete="off"
          spellcheck={false}
          required
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </label>
      <Failure error={error} />
      <div class="row">
        <button type="submit" aria-disabled={busy}>
          {words.submit}
        </button>
      </div>
    </form>
  );
}

function Others({ connections, reload }: { connections: Connection[] } & Reloading): VNode {
  const words = useWords();
  const { format } = useLocale();
  return (
    <section class="stack" aria-label={words.others}>
      <h2>{words.others}</h2>
      <Table columns={words.columns}>
        {connections.map((connection) => (
          <tr key={connection.id}>
            <td>
              {connection.by.name} <small class="muted">{connection.by.id}</small>
            </td>
            <td>{connection.service}</td>
            <td>{connection.account || "–"}</td>
            <td>
              <State connection={connection} />
            </td>
            <td>{format.moment(connection.at)}</td>
            <td>
              <Disconnect connection={connection} reload={reload} />
            </td>
          </tr>
        ))}
      </Table>
    </section>
  );
}
