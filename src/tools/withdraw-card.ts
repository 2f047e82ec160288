import { z } from "zod";
import { defineTool } from "./define-tool.ts";
import { WITHDRAW_CARD } from "./own-names.ts";

/** Only its arguments' check is used. The engine withdraws the card itself, in the commit that settles the call. */
export const withdrawCard = defineTool({
  name: WITHDRAW_CARD,
  description:
    "Withdraw this person's waiting card, when their own message corrects it or calls it off. To correct it, also make the new call.",
  input: z.object({
    code: z.string().trim().toUpperCase(),
    replace: z.boolean().default(false).describe("A corrected call takes its place."),
    wholeList: z.boolean().default(false).describe("Also the other changes on the same card."),
  }),
  effect: "read",
  run() {
    throw new Error("A withdrawal was about to run as a read.");
  },
});
