import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { bearerIn, isSameSecret } from "./clients.ts";

/** GitHub's, which Gitea and Forgejo send too, and Grafana's. */
const SIGNATURE_HEADERS = ["x-hub-signature-256", "x-grafana-alerting-signature"];
const OLDEST_SIGNATURE_MS = 5 * 60_000;

export function hasToken(headers: IncomingHttpHeaders, token: string): boolean {
  return isSameSecret(bearerIn(headers.authorization) ?? "", token);
}

export function signatureIn(headers: IncomingHttpHeaders): string | undefined {
  const [signature] = SIGNATURE_HEADERS.flatMap((name) => headers[name] ?? []);
  return signature?.replace(/^sha256=/, "").toLowerCase();
}

/** Whether the signature is the HMAC-SHA256 of the body as it was sent, or of a recent time, a colon and that body. */
export function isSigned(headers: IncomingHttpHeaders, body: Buffer, token: string): boolean {
  // Grafana lets its operator name that header.
  const time = Object.entries(headers).find(
    ([name, value]) =>
      name.includes("timestamp") && Math.abs(Number(value) * 1000 - Date.now()) < OLDEST_SIGNATURE_MS,
  );
  return ["", ...(time ? [`${time[1]}:`] : [])].some((prefix) =>
    isSameSecret(
      signatureIn(headers) ?? "",
      createHmac("sha256", token).update(prefix).update(body).digest("hex"),
    ),
  );
}
