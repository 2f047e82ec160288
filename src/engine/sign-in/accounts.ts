import { isDeepStrictEqual } from "node:util";
import type { CardLine } from "../../channel-api/card.ts";
import type { User } from "../../channel-api/user.ts";
import type { Connections, ServingGrant } from "../../connections/connections.ts";
import { type Call, type PlannedAccount, planOf } from "../../store/records/run.ts";
import { SIGN_IN_WORDING } from "../../text/wording/sign-in.ts";
import type { Wording } from "../../text/wording/wording.ts";
import type { Registry } from "../../tools/registry.ts";
import { SignInNeeded } from "../../tools/sign-in.ts";
import type { ToolSource } from "../../tools/source.ts";
import type { Tool } from "../../tools/tool.ts";

/** The accounts that one run's asker acts with, until it next waits. `registry` is their view. */
export class Accounts {
  readonly #seen = new Map<string, Promise<ServingGrant | null>>();
  readonly #connected = new Map<string, Promise<void>>();

  constructor(
    readonly user: Pick<User, "id">,
    private readonly registry: Registry,
    private readonly connections: Pick<Connections, "serving">,
  ) {}

  /** The grant as it was before the service was first used. Any other may cure what went wrong since. */
  seen(service: string): Promise<ServingGrant | null> {
    const seen = this.#seen.get(service) ?? this.connections.serving(service, this.user.id);
    this.#seen.set(service, seen);
    return seen;
  }

  connect(source: ToolSource): Promise<void> {
    const connected = this.#connected.get(source.name) ?? this.seen(source.name).then(() => source.connect());
    this.#connected.set(source.name, connected);
    return connected;
  }

  hasTried({ name }: ToolSource): boolean {
    return this.#connected.has(name);
  }

  /**
   * The account with which a call would be made now, if its tool's source has one.
   *
   * @throws `SignInNeeded` when the source wants one, or a write would go without.
   */
  async behind({ name, effect }: Pick<Tool, "name" | "effect">): Promise<PlannedAccount | undefined> {
    const source = this.registry.sourceOf(name);
    if (!source?.signIn) return undefined;
    await this.connect(source);
    const needed = source.signInNeeded?.();
    if (needed) throw needed;
    const serving = await this.connections.serving(source.name, this.user.id);
    if (serving && !serving.lapsed)
      return { ...serving.account, service: source.name, grantId: serving.grantId, shared: serving.shared };
    if (effect === "write") throw new SignInNeeded(source.name, serving ? "lapsed" : "none");
    return undefined;
  }
}

/** Whether the call would still be made with the account that its card named. */
export function isAsApproved(call: Call, now: PlannedAccount | undefined): boolean {
  const { account: then } = planOf(call);
  if (then?.grantId === now?.grantId) return true;
  if (!then || !now || then.shared !== now.shared || !isDeepStrictEqual(then.realm, now.realm)) return false;
  const [was, is] = [then, now].map(({ id, email, name }) => id ?? email ?? name);
  if (was !== undefined || is !== undefined) return was === is;
  // Where the service names nobody, only a sign-in that this very call asked for carries its approval on.
  return call.waits.some(({ verdict, answer }) => verdict === "signedIn" && answer?.grantId === now.grantId);
}

export function accountLine(account: PlannedAccount, asker: User, { language }: Wording): CardLine {
  const say = SIGN_IN_WORDING[language].account;
  const { service, shared, email, name = "" } = account;
  const whose = shared ? say.shared(service) : say.own(asker.name, service);
  return { label: say.label, value: email || name ? say.named(whose, email || name) : whose };
}
