import { type AuthTestResponse, WebClient } from "@slack/web-api";
import { type Finding, failure, off, ok, warning } from "../../runtime/findings.ts";
import type { Log } from "../../runtime/log.ts";
import { clientOptions } from "./api.ts";
import type { SlackConfig } from "./channel.ts";
import { explain } from "./errors.ts";
import { missingScopes } from "./scopes.ts";

const TIMEOUT_MS = 15_000;
const UNTESTABLE = off(
  "Only a request from Slack can test the signing secret.",
  "Verify the request URL on the app's Event Subscriptions page.",
);

/** Only reads. It asks for a socket's address, and does not connect to it. */
export async function checkTokens({ botToken, appToken, apiUrl }: SlackConfig, log: Log): Promise<Finding[]> {
  const clientFor = (token: string): WebClient =>
    new WebClient(token, clientOptions(apiUrl, TIMEOUT_MS, log));
  const findings = await Promise.all([
    clientFor(botToken)
      .auth.test()
      .then(checkScopes, (thrown) => failure(explain(thrown))),
    appToken
      ? clientFor(appToken)
          .apps.connections.open()
          .then(
            () => ok("The app token works."),
            (thrown) => failure(explain(thrown, "app")),
          )
      : UNTESTABLE,
  ]);
  return findings.flat();
}

function checkScopes({ team, team_id, response_metadata }: AuthTestResponse): Finding | Finding[] {
  // The SDK puts the x-oauth-scopes header here.
  const granted = response_metadata?.scopes;
  if (!granted) {
    return warning(
      "The bot token works, but Slack did not list its scopes.",
      "Compare them with `deskhand slack manifest`.",
    );
  }
  const missing = missingScopes(granted);
  return missing.length > 0
    ? missing
    : ok(`The bot token works in ${team ?? team_id ?? ""}, with every scope.`);
}
