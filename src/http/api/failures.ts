const WINDOW_MS = 60_000;
const MOST_FAILURES = 10;
const MOST_ADDRESSES = 10_000;

/** Failed sign-ins by address, in this process. */
export class Failures {
  readonly #windows = new Map<string, { count: number; endsAt: number }>();

  /** Zero when this address may try. */
  waitMs(address: string): number {
    const window = this.#windows.get(address);
    return window && window.count >= MOST_FAILURES ? Math.max(0, window.endsAt - Date.now()) : 0;
  }

  add(address: string): void {
    const now = Date.now();
    // Windows are in the order of their ends.
    for (const [oldest, { endsAt }] of this.#windows) {
      if (endsAt > now && this.#windows.size <= MOST_ADDRESSES) break;
      this.#windows.delete(oldest);
    }
    const window = this.#windows.get(address) ?? { count: 0, endsAt: now + WINDOW_MS };
    window.count += 1;
    this.#windows.set(address, window);
  }
}
