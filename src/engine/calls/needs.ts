import type { Call, Failure, Shortfall } from "../../store/records/run.ts";
import { askForAnswers } from "./dialogue.ts";
import type { Calling } from "./request.ts";

/**
 * Opens the wait that meets a call's need, and commits nothing. The call is run again once that ends well, or at once
 * if it is left as it is. Returns why it must fail instead.
 */
export async function waitForNeed(
  needs: Calling,
  call: Call,
  shortfall: Shortfall,
): Promise<Failure | undefined> {
  switch (shortfall.need.kind) {
    case "answers":
      return askForAnswers(needs, call, shortfall.need);
    case "signIn":
      return shortfall;
  }
}
