import type { Fault } from "../fault.ts";
import type { Challenge } from "./challenge.ts";
import type { Access } from "./tokens.ts";

/** A slow call may fail, and quote its token, long after that was replaced. */
const TOKENS_REMEMBERED = 50;

/** The access token of one account at one server. It outlives sessions. */
export abstract class Credentials {
  private issued: string[] = [];
  private access: Access | undefined;
  private refusedToken: string | undefined;
  private renewing: Promise<void> | undefined;
  /** That of the server's last 401, which is empty if it gave none. */
  protected challenge: Challenge | undefined;

  /** Gets another token, and gives it to `hold`. @throws `Fault` */
  protected abstract renew(): Promise<void>;

  get token(): string | undefined {
    return this.access?.token;
  }

  secrets(): readonly string[] {
    return this.issued;
  }

  /** Gets a token unless the present one has time left. @throws `Fault` */
  async renewIfDue(): Promise<void> {
    if (this.servesUntil("renewAt")) return;
    this.renewing ??= this.renew().finally(() => {
      this.renewing = undefined;
    });
    await this.renewing.catch((error) => {
      if (!this.servesUntil("expiresAt")) throw error;
    });
  }

  /**
   * Notes a 401. One that may be about something else only makes the token due, so it serves on if no other can be had.
   * A token that has replaced the refused one meanwhile is kept.
   */
  refused(token: string | undefined, isAboutToken: boolean, challenge: Challenge = {}): void {
    this.challenge = challenge;
    if (!this.access || token !== this.token) return;
    if (isAboutToken) this.refusedToken = token;
    else this.access = { ...this.access, renewAt: 0 };
  }

  /** What a refusal means for the account, should trying again not help. */
  explain(fault: Fault, _challenge: Challenge): Fault {
    return fault;
  }

  /** A renewal that is cut short may lose the only refresh token that works. */
  async settled(): Promise<void> {
    await this.renewing?.catch(() => {});
  }

  protected hold(access: Access | undefined, ...otherSecrets: string[]): void {
    this.access = access;
    this.refusedToken = undefined;
    const known = new Set([...(access ? [access.token] : []), ...otherSecrets, ...this.issued]);
    this.issued = [...known].slice(0, TOKENS_REMEMBERED);
  }

  protected servesUntil(time: "renewAt" | "expiresAt"): boolean {
    const { access } = this;
    return !!access && access.token !== this.refusedToken && Date.now() < (access[time] ?? Infinity);
  }
}
