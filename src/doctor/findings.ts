import { counted, error, type Finding } from "../runtime/findings.ts";

export type CheckedFinding = Finding & { check: string };

const MARKS = { ok: "✓", off: "-", warning: "!", error: "✗" };

export function noAnswer(ms: number): Finding {
  const remedy = "Check that the service is running, and that this machine can reach it.";
  return error(`No answer within ${ms / 1000} s.`, remedy);
}

export function describeFindings(findings: readonly CheckedFinding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length)) + 2;
  const lines = findings.map((finding) => {
    const text = finding.status === "ok" ? finding.message : `${finding.message}\n→ ${finding.remedy}`;
    return `${MARKS[finding.status]} ${finding.check.padEnd(width)}${text.replaceAll("\n", `\n${" ".repeat(width + 2)}`)}`;
  });
  const total = (kind: string): string =>
    counted(findings.filter(({ status }) => status === kind).length, kind);
  return `${lines.join("\n")}\n\n${total("error")}, ${total("warning")}.`;
}
