import { examine } from "../doctor/examine.ts";
import { describeFindings } from "../doctor/findings.ts";
import { inert } from "../terminal/render.ts";

const NOTICE_AFTER_MS = 15_000;

export async function doctor({ demo, json }: { demo?: boolean; json?: boolean }): Promise<void> {
  const notice = setTimeout(() => {
    if (process.stderr.isTTY)
      console.error("Still checking. With a slow model, this takes up to four minutes.");
  }, NOTICE_AFTER_MS);
  const findings = await examine({ demo }).finally(() => clearTimeout(notice));
  const ok = findings.every(({ status }) => status !== "error");
  console.log(json ? JSON.stringify({ ok, findings }, null, 2) : inert(describeFindings(findings)));
  if (!ok) process.exitCode = 1;
}
