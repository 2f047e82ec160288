import type { Config } from "../config/load.ts";
import { samplePeople } from "../demo/people.ts";
import { clientNamed } from "../http/clients.ts";

/** Every `client:` identity that exists: the config's clients, and the demo's people. */
export function clientIdsOf({ clients, demo, language }: Config): string[] {
  return [...Object.keys(clients).map(clientNamed), ...(demo ? samplePeople(language) : [])].map(
    ({ id }) => id,
  );
}
