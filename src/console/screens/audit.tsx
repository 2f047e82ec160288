import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AuditCheck, AuditList, AuditRow } from "../../http/api/shapes.ts";
import { asText, isJsonObject } from "../../json/json.ts";
import { useLocale } from "../context.ts";
import { Icon } from "../parts/icon.tsx";
import { Page, Table } from "../parts/page.tsx";
import { Empty, Failure, Loaded, More } from "../parts/states.tsx";
import { request } from "../request.ts";
import { useAction, usePages } from "../resource.ts";
import type { Words } from "../wording/en.ts";

export function Audit(): VNode {
  const { nav, audit: words } = useLocale().words;
  const list = usePages<AuditList>("audit", null);
  const rows = list.data?.flatMap((page) => page.rows) ?? [];
  const { busy, error, run } = useAction();
  const [check, setCheck] = useState<AuditCheck | null>(null);
  async function verify(): Promise<void> {
    setCheck(null);
    setCheck(await request<AuditCheck>("GET", "audit/verify"));
  }
  const actions = (
    <>
      {["csv", "jsonl"].map((format) => (
        <a key={format} class="button" href={`/api/audit/export?format=${format}`} download>
          <Icon name="download" />
          {words.exportAs(format.toUpperCase())}
        </a>
      ))}
      <button type="button" class="primary" aria-disabled={busy} onClick={() => run(verify)}>
        <Icon name="approvals" />
        {busy ? words.verifying : words.verify}
      </button>
    </>
  );
  return (
    <Page title={nav.audit} lead={words.lead} actions={actions}>
      <Failure error={error} />
      <div role="status">
        {check && (
          <p class={check.intact ? "notice good" : "notice bad"}>
            <Icon name={check.intact ? "check" : "alert"} />
            <span class="grow exact">{check.message}</span>
          </p>
        )}
      </div>
      <Loaded from={list}>
        {() =>
          rows.length === 0 ? (
            <Empty icon="audit" {...words.empty} />
          ) : (
            <div class="audit">
              <Table columns={words.columns}>
                {rows.map((row) => (
                  <Row key={row.seq} row={row} />
                ))}
              </Table>
            </div>
          )
        }
      </Loaded>
      <More load={list.more} />
    </Page>
  );
}

function Row({ row }: { row: AuditRow }): VNode {
  const { words, format } = useLocale();
  return (
    <tr>
      <td class="muted">{row.seq}</td>
      <td>
        <time dateTime={row.at}>
          {format.day(row.at)} {format.clock(row.at)}
        </time>
      </td>
      <td>
        <span class="badge">{row.event}</span> {deedOf(row, words.audit)}
      </td>
      <td>{row.actor ?? "–"}</td>
      <td>
        <code>{row.tool ?? "–"}</code>
      </td>
      <td>{row.runId ? <a href={`#/runs/${row.runId}`}>{words.viewRun}</a> : "–"}</td>
      <td>
        <details>
          <summary>
            <code>{row.hash.slice(0, 10)}</code>
          </summary>
          <pre>{`${JSON.stringify(row.details, null, 2)}\n\n${row.hash}`}</pre>
        </details>
      </td>
    </tr>
  );
}

/** What became of a note, a schedule or a trigger. These events have no tool that would say it. */
function deedOf({ event, details }: AuditRow, { deeds }: Words["audit"]): string {
  if (!isJsonObject(details) || !["note", "schedule", "trigger"].includes(event)) return "";
  const { id, trigger, ownAccounts, action } = details;
  const ofTrigger = ownAccounts === undefined ? "start" : ownAccounts ? "lend" : "withhold";
  const deed = asText(action ?? ofTrigger);
  return `${asText(id ?? trigger ?? "")} ${deeds[deed] ?? deed}`;
}
