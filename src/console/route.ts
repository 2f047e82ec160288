import { useEffect, useState } from "preact/hooks";

/** `#/screen/id?query`. The id stays percent-encoded, ready for a path of the API. */
export type Route = { screen: string; id: string | null; query: URLSearchParams };

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  const [, screen = "chat", id = null, query] =
    /^#\/(\w+)(?:\/([\w%:~-][\w%:~.-]*))?(?:\?(.*))?$/.exec(hash) ?? [];
  return { screen, id, query: new URLSearchParams(query) };
}

/** What is typed into a search box. After a pause, `search` puts it into the address, which gives it back as `q`. */
export function useTypedSearch(
  q: string,
  search: (typed: string) => void,
): [string, (typed: string) => void] {
  const [typed, setTyped] = useState(q);
  useEffect(() => setTyped(q), [q]);
  useEffect(() => {
    if (typed === q) return undefined;
    const timer = setTimeout(search, 300, typed);
    return () => clearTimeout(timer);
  }, [typed, q, search]);
  return [typed, setTyped];
}

/** Takes a sign-in link's secret out of the address, and so out of the history. */
export function takeLink(): string | null {
  const link = new URLSearchParams(location.hash.slice(1)).get("link");
  if (link === null || location.hash.startsWith("#/")) return null;
  history.replaceState(null, "", "#/chat");
  return link;
}
