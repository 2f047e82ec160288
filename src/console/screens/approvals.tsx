import type { RefObject, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card } from "../../channel-api/card.ts";
import type { ApprovalEntry, ApprovalList, DecisionAnswer } from "../../http/api/shapes.ts";
import { useLocale, useSession } from "../context.ts";
import { DecidableCard } from "../parts/card.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { usePointerNear } from "../pointer.ts";
import { usePages } from "../resource.ts";

const VIEWS = ["waiting", "mine", "decided", "all"] as const;

export function Approvals({ query }: { query: URLSearchParams }): VNode {
  const { words } = useLocale();
  const { admin } = useSession().session;
  const views = VIEWS.filter((view) => admin || view !== "all");
  const view = views.find((view) => view === query.get("view")) ?? "waiting";
  const tabs = views.map((name) => ({
    href: `#/approvals?view=${name}`,
    text: words.approvals.views[name],
    current: name === view,
  }));
  return (
    <Page
      title={words.nav.approvals}
      lead={words.approvals.lead}
      actions={<Tabs label={words.nav.approvals} tabs={tabs} />}
    >
      <Cards key={view} view={view} />
    </Page>
  );
}

function Cards({ view }: { view: (typeof VIEWS)[number] }): VNode {
  const { words, format } = useLocale();
  const list = usePages<ApprovalList>(`approvals?view=${view}`, 5000);
  const [last, setLast] = useState<DecisionAnswer | null>(null);
  const answered = useRef(new Map<string, Card>()).current;
  const { approvals, grid } = useKeptInPlace(
    list.data?.flatMap((page) => [...page.questions, ...page.approvals]) ?? [],
    (card) => ({
      ...(answered.get(card.approvalId) ?? { ...card, ...words.approvals.left }),
      buttons: [],
    }),
  );
  const askedIn = list.data?.[0]?.questions.map(({ runId }) => runId) ?? [];
  // A card that has left the list can no longer show how its click ended.
  const gone = last && !approvals.some(({ card }) => card.approvalId === last.card?.approvalId);
  async function onAnswer(answer: DecisionAnswer): Promise<void> {
    if (answer.card && (answer.counted || answer.card.buttons.length === 0))
      answered.set(answer.card.approvalId, answer.card);
    setLast(answer);
    await list.reload();
  }
  return (
    <>
      <div role="status">
        {gone && (
          <p class={last.counted && !last.partly ? "notice good" : "notice warn"}>
            {last.notice || last.card?.status}
          </p>
        )}
      </div>
      <Loaded from={list}>
        {() =>
          approvals.length === 0 ? (
            <Empty icon="approvals" {...words.approvals.empty[view]} />
          ) : (
            <div class="cards" ref={grid}>
              {approvals.map(({ card, mayApprove, runId, at, channel }) => (
                <DecidableCard key={card.approvalId} card={card} mayApprove={mayApprove} onAnswer={onAnswer}>
                  <Origin
                    runId={runId}
                    own={view === "mine" || askedIn.includes(runId)}
                    text={`${format.moment(at)} · ${channel}`}
                  />
                </DecidableCard>
              ))}
            </div>
          )
        }
      </Loaded>
      <More load={list.more} />
    </>
  );
}

/**
 * While a pointer is near and something can be decided, every card keeps its place and its height. One that
 * has left the list stays as `closed` draws it, and a new one goes to the end.
 */
function useKeptInPlace(
  latest: ApprovalEntry[],
  closed: (card: Card) => Card,
): { approvals: ApprovalEntry[]; grid: RefObject<HTMLDivElement | null> } {
  const keep = usePointerNear() && latest.some(({ card }) => card.buttons.length > 0);
  const shown = useRef(new Map<string, ApprovalEntry>()).current;
  if (!keep) shown.clear();
  for (const [id, entry] of shown) shown.set(id, { ...entry, card: closed(entry.card) });
  for (const entry of latest) shown.set(entry.card.approvalId, entry);

  const grid = useRef<HTMLDivElement>(null);
  const heights = useRef(new WeakMap<Element, number>()).current;
  useLayoutEffect(() => {
    for (const card of grid.current?.querySelectorAll("article") ?? []) {
      const open = card.matches(".open");
      card.style.minHeight = keep && !open ? `${heights.get(card) ?? 0}px` : "";
      if (open) heights.set(card, card.getBoundingClientRect().height);
    }
  });
  return { approvals: [...shown.values()], grid };
}

/** An approver may not read the run behind someone else's card, so only its owner and admins get the link. */
function Origin({ runId, own, text }: { runId: string; own: boolean; text: string }): VNode {
  const { words } = useLocale();
  const { admin } = useSession().session;
  return (
    <p class="row muted small">
      {text}
      {(own || admin) && <a href={`#/runs/${runId}`}>{words.viewRun}</a>}
    </p>
  );
}
