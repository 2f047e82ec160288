import { useEffect, useRef, useState } from "preact/hooks";
import { useLocale } from "./context.ts";
import { request, withQuery } from "./request.ts";

export interface Resource<T> {
  data: T | undefined;
  /** Of the latest attempt. The data of an earlier one stays. */
  error: unknown;
  reload(): Promise<void>;
}

/** How long to wait before loading again, or null for never. */
type Pace<T> = (data: T | undefined) => number | null;

export function useLoaded<T>(key: string, load: () => Promise<T>, pace?: Pace<T>): Resource<T> {
  const { language } = useLocale();
  const [state, setState] = useState<{ key: string; data?: T; error?: unknown }>({ key });
  const latest = useRef({ key, load, attempt: 0 }).current;
  Object.assign(latest, { key, load });

  async function reload(): Promise<void> {
    const { key } = latest;
    const attempt = ++latest.attempt;
    const outcome = await latest.load().then(
      (data) => ({ data, error: undefined }),
      (error: unknown) => ({ error }),
    );
    if (attempt === latest.attempt) setState((last) => ({ ...(last.key === key && last), key, ...outcome }));
  }

  useEffect(() => void reload(), [key, language]);
  useEffect(() => {
    const ms = pace?.(state.data);
    if (!ms) return undefined;
    const poll = (): void => void (document.hidden || reload());
    const timer = setTimeout(poll, state.error ? Math.max(ms, 3000) : ms);
    document.addEventListener("visibilitychange", poll);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", poll);
    };
  }, [state]);

  const current = state.key === key ? state : undefined;
  return { data: current?.data, error: current?.error, reload };
}

export function useResource<T>(path: string, pace?: Pace<T>): Resource<T> {
  return useLoaded(path, () => request<T>("GET", path), pace);
}

export type Pages<T> = Resource<T[]> & { more: (() => Promise<void>) | null };

/** Reloading fetches every page on show, so that no row falls between an old page and a new one. */
export function usePages<T extends { next: string | null }>(path: string, everyMs: number | null): Pages<T> {
  const wanted = useRef({ path, pages: 1 });
  if (wanted.current.path !== path) wanted.current = { path, pages: 1 };
  async function load(): Promise<T[]> {
    const pages: T[] = [];
    let before: string | null = null;
    do {
      const page: T = await request<T>("GET", withQuery(path, { before }));
      pages.push(page);
      before = page.next;
    } while (before && pages.length < wanted.current.pages);
    return pages;
  }
  const resource = useLoaded(path, load, () => everyMs);
  function more(): Promise<void> {
    wanted.current.pages = (resource.data?.length ?? 0) + 1;
    return resource.reload();
  }
  return { ...resource, more: resource.data?.at(-1)?.next ? more : null };
}

/** Runs one change at a time, and keeps its error to show. */
export function useAction(): {
  busy: boolean;
  error: unknown;
  run(work: () => Promise<unknown>): Promise<void>;
} {
  const [state, setState] = useState<{ busy: boolean; error: unknown }>({ busy: false, error: null });
  const running = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: null });
    const error = await work().then(
      () => null,
      (error: unknown) => error,
    );
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}
