import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApprovalList, DecisionAnswer } from "../../core/api.ts";
import { useLocale, useSession } from "../context.ts";
import { DecidableCard } from "../parts/card.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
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
  const approvals = list.data?.flatMap((page) => page.approvals) ?? [];
  // A card that has left the list can no longer show how its click ended.
  const gone = last && !approvals.some(({ card }) => card.approvalId === last.card?.approvalId);
  async function onAnswer(answer: DecisionAnswer): Promise<void> {
    await list.reload();
    setLast(answer);
  }
  return (
    <>
      <div role="status">
        {gone && (
          <p class={last.counted ? "notice good" : "notice warn"}>{last.notice || last.card?.status}</p>
        )}
      </div>
      <Loaded from={list}>
        {() =>
          approvals.length === 0 ? (
            <Empty icon="approvals" {...words.approvals.empty[view]} />
          ) : (
            <div class="cards">
              {approvals.map(({ card, mayApprove, runId, at, channel }) => (
                <DecidableCard key={card.approvalId} card={card} mayApprove={mayApprove} onAnswer={onAnswer}>
                  <Origin runId={runId} own={view === "mine"} text={`${format.moment(at)} · ${channel}`} />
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
