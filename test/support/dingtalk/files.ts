import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { CLIENT_ID } from "./organisation.ts";
import { filled, must, Refusal } from "./refusal.ts";

export interface SentFile {
  name?: string;
  bytes?: Uint8Array | string;
  /** Answers the signed address in the storage's place. */
  serve?(response: ServerResponse): void;
  /** Given out in place of the signed address. */
  url?: string;
}

export const STORAGE_PATH = "/storage/";

/** What people have sent. A code is exchanged for a signed address, which takes no token. */
export function fileStorage(origin: string, violations: string[]) {
  const byCode = new Map<string, SentFile>();
  const bySignature = new Map<string, SentFile>();
  const fetched: (string | undefined)[] = [];
  return {
    /** The name of each file whose bytes were asked for. */
    fetched,
    expireCodes: () => byCode.clear(),

    codeFor(file: SentFile) {
      const code = `stand-in-code+${randomUUID()}==`;
      byCode.set(code, file);
      return code;
    },

    downloadFile({ robotCode, downloadCode }: any) {
      must(robotCode === CLIENT_ID, "robotCode must be the Client ID", "invalidParameter.robotCode.auth");
      must(filled(downloadCode), "downloadCode is empty", "invalidParameter.robotCode.empty");
      const file = byCode.get(downloadCode);
      if (!file) throw new Refusal("invalidParameter.robotCode.downloadCode", "下载码有误或者已经过期");
      const signature = `stand-in-signature+${randomUUID()}=`;
      bySignature.set(signature, file);
      const signed = `${origin}${STORAGE_PATH}0.file?Expires=1999999999&Signature=${encodeURIComponent(signature)}`;
      return { downloadUrl: file.url ?? signed };
    },

    serve({ url, method, headers }: IncomingMessage, response: ServerResponse) {
      if (JSON.stringify([url, headers]).includes("stand-in-token"))
        violations.push("storage: got the token");
      const file = bySignature.get(new URL(url!, origin).searchParams.get("Signature") ?? "");
      if (!file || method !== "GET") {
        violations.push("storage: not a signed GET");
        return void response.writeHead(403).end("<Error><Code>SignatureDoesNotMatch</Code></Error>");
      }
      fetched.push(file.name);
      if (file.serve) file.serve(response);
      else response.setHeader("content-type", "application/octet-stream").end(file.bytes ?? "");
    },
  };
}
