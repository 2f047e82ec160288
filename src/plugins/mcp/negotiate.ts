import { Fault, faultOf, OTHER_REVISION } from "./fault.ts";

/** A server may be upgraded without a change to its name or version. */
const REMEMBER_MS = 3_600_000;

export interface Greeting {
  /** The name and version that the server gave. */
  identity: string;
  answeredProbe: boolean;
}

/**
 * Connects afresh, and ends the connection before it.
 *
 * @param probeMs how long to wait for the answer to `server/discover`. Without it, `initialize` comes first.
 * @throws `Fault`, or `LateAnswer` if a 2026 server answered after that time.
 */
export type Greet = (probeMs?: number) => Promise<Greeting>;

export class LateAnswer extends Error {}

/** A child has answered nothing since the probe. */
export class Stuck extends Fault {}

/**
 * Finds the newest revision that one server speaks. Most old servers refuse the 2026 probe at once, and are probed
 * at each connection. Those that ignore it or die of it are remembered, as are new ones that are slow to start.
 */
export class Negotiator {
  private readonly probeMs: number;
  private isSlow = false;
  private hurtByProbe: { identity?: string; until: number } | undefined;

  constructor(probeMs: number) {
    this.probeMs = probeMs;
  }

  async connect(greet: Greet): Promise<void> {
    if (await this.isStillOld(greet)) return;
    try {
      await this.probe(greet, this.isSlow ? Infinity : this.probeMs);
    } catch (error) {
      // After any other fault, it may have been replaced by one that ignores the probe.
      this.isSlow = error instanceof LateAnswer;
      if (!this.isSlow) throw error;
      await this.probe(greet, Infinity);
    }
  }

  private async isStillOld(greet: Greet): Promise<boolean> {
    const known = this.hurtByProbe;
    if (!known || Date.now() > known.until) return false;
    try {
      const { identity } = await greet();
      known.identity ??= identity;
      if (identity === known.identity) return true;
    } catch (error) {
      if (faultOf(error).facts.code !== OTHER_REVISION) throw error;
    }
    this.hurtByProbe = undefined;
    return false;
  }

  private async probe(greet: Greet, probeMs: number): Promise<void> {
    const { identity, answeredProbe } = await greet(probeMs).catch((error) => {
      if (error instanceof LateAnswer) throw error;
      // Noted at once: if it is only slow to start, this attempt may run out of time, and the next must not.
      if (error instanceof Stuck) this.hurtByProbe = { until: Date.now() + REMEMBER_MS };
      return withoutProbe(greet, faultOf(error), probeMs < Infinity);
    });
    this.hurtByProbe = answeredProbe ? undefined : { identity, until: Date.now() + REMEMBER_MS };
  }
}

async function withoutProbe(greet: Greet, probeFault: Fault, mayBeLate: boolean): Promise<Greeting> {
  const { status, code, unseen } = probeFault.facts;
  const answeredProbe = status !== undefined || code !== undefined;
  // A new server may refuse the `initialize` that followed the probe before it answers the probe itself.
  if (code === OTHER_REVISION && mayBeLate) throw new LateAnswer();
  // The server cannot be reached, or wants a token, whatever it is asked.
  if (status === 401 || (unseen && !answeredProbe)) throw probeFault;
  try {
    return { ...(await greet()), answeredProbe };
  } catch (error) {
    if (faultOf(error).facts.code !== OTHER_REVISION) throw error;
    // It is a new server after all, so what became of the probe is the real trouble.
    throw mayBeLate && !answeredProbe ? new LateAnswer() : probeFault;
  }
}
