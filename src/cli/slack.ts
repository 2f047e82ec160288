import { slackManifest } from "../channels/slack/manifest.ts";
import { loadSkills } from "../skills/load.ts";
import { loadContext } from "./context.ts";

export async function printManifest({ url }: { url?: string }): Promise<void> {
  const { config, log } = loadContext();
  const loaded = await loadSkills(config.skills);
  const { manifest, problems } = slackManifest(loaded.skills, { url });
  if (loaded.problems.some(({ severity }) => severity === "error")) {
    log.warn({}, "A skill did not load, and so has no command. `deskhand skills list` says why.");
  }
  for (const problem of problems) log.warn({}, problem);
  console.log(JSON.stringify(manifest, null, 2));
}
