import type { RemoteServerConfig } from "./config.ts";
import { within } from "./deadline.ts";
import { type Fault, faultOf } from "./fault.ts";
import { knock } from "./oauth/challenge.ts";
import type { Timings } from "./timings.ts";

/** Whether a server is up, for those who have no account with it. */
export class Presence {
  private readonly config: RemoteServerConfig;
  private readonly timings: Timings;
  private checking: Promise<Fault | undefined> | undefined;
  private upUntil = 0;

  constructor(config: RemoteServerConfig, timings: Timings) {
    this.config = config;
    this.timings = timings;
  }

  /** Why it is down, if it is. */
  async check(closed: AbortSignal): Promise<Fault | undefined> {
    const { config, timings } = this;
    if (performance.now() < this.upUntil) return undefined;
    this.checking ??= within(timings.connectMs, closed, (signal) => knock(config, signal))
      .then(() => {
        this.upUntil = performance.now() + timings.pollMs / 2;
        return undefined;
      }, faultOf)
      .finally(() => {
        this.checking = undefined;
      });
    return this.checking;
  }
}
