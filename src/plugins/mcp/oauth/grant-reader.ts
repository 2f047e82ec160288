import type { Service } from "./client.ts";
import { GrantCredentials, vaultFault } from "./grant-credentials.ts";

/** Follows the grant of one person, or the shared one, as any replica replaces or ends it. */
export class GrantReader {
  /** The same object for as long as the sign-in is the same. */
  current: GrantCredentials;
  private readonly service: Service;
  private readonly userId: string | null;
  private asked = 0;
  private adopted = 0;

  constructor(service: Service, userId: string | null) {
    this.service = service;
    this.userId = userId;
    this.current = new GrantCredentials(service, null, []);
  }

  /** @throws `Fault` */
  async read(): Promise<void> {
    const { service, userId } = this;
    const turn = ++this.asked;
    const grant = await service.vault
      .grant(service.name, userId)
      .catch((error) => Promise.reject(vaultFault(error)));
    // A slow answer must not bring back an account that has been replaced.
    if (turn < this.adopted) return;
    this.adopted = turn;
    if (grant?.id === this.current.grantId) this.current.update(grant);
    else this.current = new GrantCredentials(service, grant, this.current.secrets());
  }
}
