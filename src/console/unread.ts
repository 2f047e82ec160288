import { useEffect, useState } from "preact/hooks";
import type { ChatList } from "../http/api/shapes.ts";
import { useSession } from "./context.ts";

type Thread = ChatList["threads"][number];

/** The threads in which something was posted unasked since this browser last had them open. */
export function useUnread(threads: Thread[], openId: string): Thread[] {
  const key = `deskhand.seen.${useSession().session.user.id}`;
  const [seen, setSeen] = useState(() => localStorage.getItem(key)?.split(" ") ?? []);
  const isOpen = ({ thread }: Thread): boolean => encodeURIComponent(thread) === openId;
  const reading = threads.find(isOpen)?.news;
  useEffect(() => {
    if (!reading || seen.includes(reading)) return;
    const kept = [reading, ...seen.filter((id) => threads.some(({ news }) => news === id))];
    localStorage.setItem(key, kept.join(" "));
    setSeen(kept);
  }, [reading]);
  return threads.filter((thread) => thread.news && !seen.includes(thread.news) && !isOpen(thread));
}
