import type { Call, Failure, Shortfall } from "../../store/records/run.ts";
import { plain } from "../../text/markdown.ts";
import { waitForSignIn } from "../sign-in/ask.ts";
import { askForAnswers } from "./dialogue.ts";
import type { Calling } from "./request.ts";

/**
 * Opens the wait that meets a call's need, and commits nothing. The call is run again once that ends well, or at once
 * if it is left as it is. Returns why it must fail instead.
 */
export async function waitForPrerequisite(
  needs: Calling,
  call: Call,
  shortfall: Shortfall,
): Promise<Failure | undefined> {
  switch (shortfall.need.kind) {
    case "answers":
      return askForAnswers(needs, call, shortfall.need);
    case "signIn":
      return waitForSignIn(needs.signIns, call, shortfall, shortfall.need);
  }
}

/** For a call that has not been sent. What keeps it from a sign-in is said by code, since the remedy must arrive. */
export async function waitOrFail(needs: Calling, call: Call, shortfall: Shortfall): Promise<void> {
  const { draft } = needs;
  const obstacle = await waitForPrerequisite(needs, call, shortfall);
  if (!obstacle) return;
  if (shortfall.need.kind !== "signIn") return draft.settle(call, obstacle);
  draft.sayOnce(plain(obstacle.why));
  draft.settle(call, { ...obstacle, told: true });
}
