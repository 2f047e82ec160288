const RealDate = Date;

/** Sets the time of this process, which then runs on. A prompt that tells the minute must spoil the cache here too. */
export function moveClockTo(ms: number): void {
  const ahead = ms - RealDate.now();
  const now = () => RealDate.now() + ahead;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, child) => Reflect.construct(target, args.length > 0 ? args : [now()], child),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
}
