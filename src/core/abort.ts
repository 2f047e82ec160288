/** Stops waiting when `signal` fires, whether or not `act` heeds it. */
export async function unlessAborted<T>(signal: AbortSignal, act: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  let stop = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      stop = () => reject(signal.reason);
      signal.addEventListener("abort", stop);
      act().then(resolve, reject);
    });
  } finally {
    signal.removeEventListener("abort", stop);
  }
}
