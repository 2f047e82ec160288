/** The state of one connection, as `/readyz` shows it. */
export interface Health {
  ready: boolean;
  /** When it is not ready: the cause and the remedy. Holds no secret. */
  detail?: string;
}
