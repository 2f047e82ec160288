import type { WaitKind } from "../kind.ts";

/** A call that needs an account. The callback of a sign-in ends it. */
export const signIn: WaitKind = {
  describe: (summary) => `This waits for a sign-in, and has not been done: ${summary}.`,
  resume: ({ verdict, reason }) =>
    verdict === "signedIn" ? { kind: "replay" } : { kind: "cancel", why: reason ?? "" },
};
