import { createHash } from "node:crypto";
import escapeHtml from "escape-html";
import { Router } from "express";
import { LIFE_MINUTES } from "../connections/attempts.ts";
import { finishInBrowser, type SignInOutcome, type Unproved } from "../connections/finish.ts";
import type { ConnectionNeeds } from "../connections/needs.ts";
import { remindOfCode } from "../intake/sign-in-proofs.ts";
import { CALLBACK_PATH } from "../text/sign-in-proofs.ts";
import { oneLine } from "../text/visible.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import { Failures } from "./api/failures.ts";

const STYLE = `:root{color-scheme:light dark}
body{font:1.05rem/1.6 system-ui,sans-serif;max-width:36rem;margin:12vh auto;padding:0 1.25rem;overflow-wrap:anywhere}
h1{font-size:1.5rem}
pre{padding:1rem;border:1px solid #8888;border-radius:.5rem;font-size:1.15rem;white-space:pre-wrap;user-select:all}`;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; frame-ancestors 'none'`,
  // Whoever opened this page in a window of their own must not keep hold of it.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

const STATUS = { connected: 200, unproved: 200, failed: 400, stale: 410 };

/** Where a service sends the browser back to. Everything that it needs is in the database, so any replica will do. */
export function callbackRouter(needs: ConnectionNeeds): Router {
  const failures = new Failures();
  return Router().get(CALLBACK_PATH, async (request, response) => {
    response.set(HEADERS).type("html");
    // Express sends HEAD here too, and a look at a link must not use it up.
    if (request.method === "HEAD") return void response.end();
    const address = request.socket.remoteAddress ?? "";
    const ending = await finishInBrowser(needs, new URL(request.url, "http://localhost").searchParams);
    // The page is the only place that has the code, so it is shown whatever else fails.
    if (ending.kind === "unproved")
      await remindOfCode(needs, ending).catch((err: unknown) =>
        needs.log.warn({ err }, "could not say that a sign-in waits for its code"),
      );
    // A state cannot be guessed, so a good one passes however many others have failed behind the same proxy.
    const waitMs = ending.kind === "stale" ? failures.waitMs(address) : 0;
    if (ending.kind === "stale") failures.add(address);
    if (waitMs > 0) response.set("Retry-After", String(Math.ceil(waitMs / 1000)));
    response.status(waitMs > 0 ? 429 : STATUS[ending.kind]).send(pageOf(needs, ending));
  });
}

function pageOf(needs: ConnectionNeeds, ending: SignInOutcome | Unproved): string {
  const { language } = needs.words;
  const say = CONNECTION_WORDING[language].page;
  const title = escaped(say.title[ending.kind]);
  const body =
    ending.kind === "unproved"
      ? askForCode(needs, ending)
      : paragraph(ending.notice) + paragraph(ending.kind === "connected" ? say.goBack : say.tryAgain);
  return `<!doctype html>
<html lang="${language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Deskhand</title>
<style>${STYLE}</style>
<main><h1>${title}</h1>
${body}</main>
</html>`;
}

function askForCode({ words }: ConnectionNeeds, { asked, account, code }: Unproved): string {
  const say = CONNECTION_WORDING[words.language].page;
  const { service, user, shared } = asked;
  return [
    paragraph(say.wouldConnect(service, account, user, shared)),
    `<p><strong>${escaped(say.warning(user.name))}</strong></p>\n`,
    paragraph(say.send(LIFE_MINUTES)),
    `<pre><code id="code">${code}</code></pre>\n`,
  ].join("");
}

function paragraph(text: string): string {
  return `<p>${escaped(text)}</p>\n`;
}

function escaped(text: string): string {
  return escapeHtml(oneLine(text));
}
