import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "../http/api/shapes.ts";
import { useLocale, useSession } from "./context.ts";
import { Icon } from "./parts/icon.tsx";
import { Empty, Failure } from "./parts/states.tsx";
import { Brand, Switches } from "./parts/switches.tsx";
import { request } from "./request.ts";
import { useAction } from "./resource.ts";
import { type Route, useRoute } from "./route.ts";
import { Approvals } from "./screens/approvals.tsx";
import { Audit } from "./screens/audit.tsx";
import { Chat } from "./screens/chat.tsx";
import { Connections } from "./screens/connections.tsx";
import { Memory } from "./screens/memory.tsx";
import { OverviewScreen } from "./screens/overview.tsx";
import { Run } from "./screens/run.tsx";
import { Runs } from "./screens/runs.tsx";
import { Schedules } from "./screens/schedules.tsx";
import { Skills } from "./screens/skills.tsx";
import { Tickets } from "./screens/tickets.tsx";
import { Tools } from "./screens/tools.tsx";

const FOR_ALL = ["chat", "approvals", "runs", "skills"] as const;
/** On a phone, these are under More. */
const FOR_ALL_IN_MENU = ["memory", "schedules", "tools", "connections"] as const;
const FOR_ADMINS = ["overview", "tickets", "audit"] as const;
type ScreenName = (typeof FOR_ALL | typeof FOR_ALL_IN_MENU | typeof FOR_ADMINS)[number];

export function Shell(): VNode {
  const { words } = useLocale();
  const { session } = useSession();
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const name = [...FOR_ALL, ...FOR_ALL_IN_MENU, ...(session.admin ? FOR_ADMINS : [])].find(
    (name) => name === route.screen,
  );
  const lastChats = useRef(new Map<string, string>()).current;
  const lastChat = (person: string): string => lastChats.get(person) ?? "#/chat";
  useEffect(() => {
    if (name === "chat") lastChats.set(session.user.id, route.id ? `#/chat/${route.id}` : "#/chat");
    // A new screen is announced, and read from its top, as a new page would be.
    else main.current?.focus();
    main.current?.scrollTo(0, 0);
  }, [name, route.id, route.query.get("page")]);
  const waiting = waitingIn(session);
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${name ? `${words.nav[name]} · ` : ""}Deskhand`;
  }, [name, words, waiting]);

  function onSwitched(next: Session): void {
    if (name === "chat" || name === "approvals")
      location.hash = waitingIn(next) ? "#/approvals" : lastChat(next.user.id);
  }
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        {words.skip}
      </button>
      <Sidebar current={name} chatHref={lastChat(session.user.id)} />
      <div class="content">
        {session.samplePeople.length > 0 && <SampleBar onSwitched={onSwitched} />}
        <div role="status">
          {session.pausedBy !== null && (
            <p class="banner">
              <Icon name="pause" />
              {words.paused(session.pausedBy)}
            </p>
          )}
        </div>
        <main ref={main} tabIndex={-1}>
          <Screen key={session.user.id} name={name} route={route} />
        </main>
      </div>
    </div>
  );
}

function Screen({ name, route: { id, query } }: { name: ScreenName | undefined; route: Route }): VNode {
  const { words } = useLocale();
  switch (name) {
    case "chat":
      return <Chat thread={id} />;
    case "approvals":
      return <Approvals query={query} />;
    case "runs":
      return id ? <Run id={id} /> : <Runs query={query} />;
    case "skills":
      return <Skills />;
    case "memory":
      return <Memory query={query} />;
    case "schedules":
      return <Schedules query={query} />;
    case "tools":
      return <Tools />;
    case "connections":
      return <Connections />;
    case "overview":
      return <OverviewScreen query={query} />;
    case "tickets":
      return <Tickets />;
    case "audit":
      return <Audit />;
    case undefined:
      return (
        <Empty icon="alert" {...words.noPage}>
          <a href="#/chat">{words.nav.chat}</a>
        </Empty>
      );
  }
}

function Sidebar({ current, chatHref }: { current: ScreenName | undefined; chatHref: string }): VNode {
  const { words } = useLocale();
  const { session, refresh } = useSession();
  const [open, setOpen] = useState(false);
  const signOut = useAction();
  const link = (name: ScreenName): VNode => (
    <a
      key={name}
      class="nav-link"
      href={name === "chat" ? chatHref : `#/${name}`}
      aria-current={name === current ? "page" : undefined}
      onClick={() => setOpen(false)}
    >
      <Icon name={name} />
      {words.nav[name]}
      {name === "approvals" && waitingIn(session) > 0 && <span class="count">{waitingIn(session)}</span>}
    </a>
  );
  return (
    <nav
      class="sidebar"
      aria-label={words.nav.label}
      onKeyDown={({ key }) => key === "Escape" && setOpen(false)}
    >
      <Brand />
      {FOR_ALL.map(link)}
      <button type="button" class="nav-link more" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="menu" />
        {words.nav.more}
      </button>
      <div class={open ? "nav-rest open" : "nav-rest"}>
        {FOR_ALL_IN_MENU.map(link)}
        {session.admin && <p class="nav-heading">{words.nav.admin}</p>}
        {session.admin && FOR_ADMINS.map(link)}
        <div class="nav-foot">
          <Switches />
          <div class="me">
            <span class="avatar" aria-hidden="true">
              {[...session.user.name][0]}
            </span>
            <span class="grow clip">{session.user.name}</span>
            <button
              type="button"
              class="quiet"
              title={words.signOut}
              aria-label={words.signOut}
              onClick={() => signOut.run(() => request("DELETE", "session").then(refresh))}
            >
              <Icon name="leave" />
            </button>
          </div>
          <Failure error={signOut.error} />
        </div>
      </div>
    </nav>
  );
}

function SampleBar({ onSwitched }: { onSwitched(session: Session): void }): VNode {
  const { words } = useLocale();
  const { session, refresh } = useSession();
  const { run, error } = useAction();
  async function become(id: string): Promise<void> {
    if (id === session.user.id) return;
    await request("POST", "session/person", { id });
    const next = await request<Session>("GET", "session");
    await refresh();
    onSwitched(next);
  }
  return (
    <aside class="sample-bar" aria-label={words.sample.mark}>
      <span class="badge warn">{words.sample.mark}</span>
      <span class="grow muted clip wide-only">{words.sample.note}</span>
      <span class="muted wide-only">{words.sample.actAs}</span>
      <fieldset class="segments" aria-label={words.sample.actAs}>
        {session.samplePeople.map(({ id, name, role }) => (
          <button
            key={id}
            type="button"
            aria-pressed={id === session.user.id}
            onClick={() => run(() => become(id))}
          >
            {name} <small class="wide-only">{role}</small>
          </button>
        ))}
      </fieldset>
      <Failure error={error} />
    </aside>
  );
}

function waitingIn({ waiting, questions }: Session): number {
  return waiting + questions;
}
