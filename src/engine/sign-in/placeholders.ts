import { signInToolOf } from "../../skills/tool-names.ts";
import type { SignInNeeded } from "../../tools/sign-in.ts";
import type { Tool } from "../../tools/tool.ts";

/** Stands for a tool that is listed only after a sign-in. A call to it waits for that, and is then checked afresh. */
export function placeholderFor(name: string, needed: SignInNeeded): Tool {
  const { service } = needed;
  const refuse = (): Promise<never> => Promise.reject(needed);
  const description =
    name === signInToolOf(service)
      ? `Call this first to use ${service}. The person is sent a link to sign in, and its tools are then offered.`
      : `A tool of ${service}, which describes it only after a sign-in. Call it with the arguments that seem likely. The person is sent a link to sign in, and the call then goes on or says what it takes.`;
  return {
    ...{ name, description, parameters: { type: "object", properties: {}, additionalProperties: true } },
    ...{ effect: "read", idempotent: true, final: false, version: "", check: refuse, run: refuse },
  };
}
