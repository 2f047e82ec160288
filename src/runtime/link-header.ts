import LinkHeader from "http-link-header";

/** The address that a `Link` header gives for the next page, as it is written. A malformed header gives none. */
export function nextLinkIn(header: string | null | undefined): string | undefined {
  try {
    return LinkHeader.parse(header ?? "").rel("next")[0]?.uri;
  } catch {
    return undefined;
  }
}
