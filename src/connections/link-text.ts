import { plain } from "../text/markdown.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { ConnectionLink } from "./connections.ts";

/** The message that carries a link, as Markdown. */
export function linkText(link: ConnectionLink, words: Wording): string {
  const say = CONNECTION_WORDING[words.language].link;
  const label = (link.shared ? say.openShared : say.open)(plain(link.service));
  return [
    `[${label}](<${link.url}>)`,
    words.join(say.terms(words.time(link.expiresAt)), link.mayNotLoad ? say.paste : ""),
  ].join("\n\n");
}
