import type { Channel, Preview, PreviewTarget } from "../channel-api/channel.ts";

export const TERMINAL = "terminal";

export type TerminalPreview = { text: string; running: string[] };

const SAVE_EVERY_MS = 200;

/**
 * The terminal or a client may be in another process, so nothing is pushed to it. It reads the outbox
 * and the saved preview, and sending has nothing left to do.
 */
export function createFetchedChannel(name: string): Channel {
  return {
    name,
    start() {},
    async stop() {},
    health: () => ({ ready: true }),
    preview: savedPreview,
    send: async ({ id }) => ({ ref: { id } }),
    sendPicture: async (_, { id }) => ({ ref: { id } }),
  };
}

function savedPreview({ save }: PreviewTarget): Preview {
  const running = new Map<string, string>();
  let text = "";
  let timer: NodeJS.Timeout | undefined;
  let saving: Promise<void> = Promise.resolve();
  let closed = false;
  const schedule = (): void => {
    if (closed) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      const state: TerminalPreview = { text: text.slice(-200), running: [...running.values()] };
      saving = saving.then(() => save(state)).catch(() => {});
    }, SAVE_EVERY_MS);
  };
  return {
    text(markdown) {
      text = markdown;
      schedule();
    },
    activity({ id, title, state, progress }) {
      if (state === "running") running.set(id, progress ? `${title} (${progress})` : title);
      else running.delete(id);
      schedule();
    },
    close() {
      closed = true;
      clearTimeout(timer);
      return saving;
    },
  };
}
