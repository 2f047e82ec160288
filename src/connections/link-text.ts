import type { Composer } from "../text/composer.ts";
import { plain } from "../text/markdown.ts";
import { CONNECTION_WORDING } from "../text/wording/connections.ts";
import type { Wording } from "../text/wording/wording.ts";
import type { ConnectionLink } from "./connections.ts";

/** The message that carries a link, as Markdown. `composer` is that of the place where it will show. */
export function linkText(link: ConnectionLink, words: Wording, composer: Composer): string {
  const say = CONNECTION_WORDING[words.language].link;
  const label = (link.shared ? say.openShared : say.open)(plain(link.service));
  const paste = words.instruction(`/connections ${say.address}`, composer);
  return [
    `[${label}](<${link.url}>)`,
    words.join(say.terms(words.time(link.expiresAt)), link.loopback ? say.paste(paste) : ""),
  ].join("\n\n");
}
