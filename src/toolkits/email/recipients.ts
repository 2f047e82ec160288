import addressparser from "nodemailer/lib/addressparser";
import { type ToolContext, ToolError } from "../../core/tool.ts";
import { isAddress } from "./config.ts";
import { WORDING } from "./wording.ts";

const MYSELF = /^(?:me|myself|我|我自己|自己|本人)$/i;
const MOST_RECIPIENTS = 20;

/**
 * Bare addresses, each once. They are all that the card shows and all that the server is given, so nothing
 * can be read one way here and another way there.
 *
 * @throws `ToolError` when one is not an address, or lies outside `allowDomains`.
 */
export function recipientsOf(
  to: string | string[],
  allowDomains: string[] | undefined,
  context: ToolContext,
): string[] {
  const words = WORDING[context.language];
  const given = [to].flat().flatMap((text) => addressesIn(text, context));
  const addresses = [...new Map(given.map((address) => [address.toLowerCase(), address])).values()];
  if (addresses.length > MOST_RECIPIENTS) throw new ToolError(words.tooMany(MOST_RECIPIENTS), words.useList);
  const outside = addresses.filter((address) => !allowDomains?.includes(address.split("@")[1] ?? ""));
  if (allowDomains && outside.length > 0) {
    throw new ToolError(words.outside(outside), words.allowed(allowDomains));
  }
  return addresses;
}

function addressesIn(text: string, { user, language }: ToolContext): string[] {
  const words = WORDING[language];
  const unclear = new ToolError(words.notAddress(text), words.writeAddress);
  const list = text.normalize("NFKC").replaceAll("、", ",");
  const mailboxes = addressparser(list, { flatten: true });
  // The parser is forgiving: it takes a second address, or any stray word, for a display name.
  const written = mailboxes.filter(({ address }) => address).length;
  if (mailboxes.length === 0 || written !== list.split("@").length - 1) throw unclear;

  return mailboxes.map(({ name, address }) => {
    if (address && name && !list.includes("<")) throw unclear;
    const meant = !address && MYSELF.test(name) ? user.email : address;
    if (meant === undefined) throw new ToolError(words.noOwnAddress(user.name), words.askAddress);
    if (!isAddress(meant)) throw unclear;
    return meant.replace(/@.*/, (domain) => domain.toLowerCase());
  });
}
