/** Someone whom a channel has verified. Never built from a message's text or a tool's arguments. */
export type User = {
  /** `<channel>:<platform id>`. */
  id: string;
  /** A display name, or the platform id where none is known. */
  name: string;
  email?: string;
  /** An IANA zone, where the platform knows theirs. */
  timezone?: string;
  /** The platform gave no directory id, so they hold no role and approve nothing. */
  anonymous?: boolean;
  /** A program asked with this identity's token, so that token decides nothing about the request. */
  delegated?: boolean;
  /** The name of the trigger that asks with this identity's rights. The person has said nothing. */
  trigger?: string;
};
