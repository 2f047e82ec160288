import { withInventory } from "../app/inventory.ts";
import { hasSlashCommand, slackManifest } from "../plugins/slack/manifest.ts";
import { troubleOf } from "../runtime/source-status.ts";
import { loadSkills } from "../skills/load.ts";
import { serversHolding, unmetNeeds } from "../skills/tool-names.ts";
import { loadContext } from "./context.ts";

export async function printManifest({
  url,
  demo,
  allCommands,
}: {
  url?: string;
  demo?: boolean;
  allCommands?: boolean;
}): Promise<void> {
  const { config, log } = await loadContext({ demo });
  const [inventory, loaded] = await withInventory(
    config,
    log,
    null,
    async (taken, { skillFolders }) => [taken, await loadSkills(skillFolders)] as const,
  );
  const available = loaded.skills.filter((skill) => unmetNeeds(skill, inventory.names).length === 0);
  const { manifest, problems } = slackManifest(available, { url, allCommands });
  const leftOut = loaded.skills.filter(
    (skill) => hasSlashCommand(skill, allCommands) && !available.includes(skill),
  );
  if (leftOut.length > 0) {
    const commands = leftOut.map(({ name }) => `/${name}`).join(", ");
    const down = new Set(leftOut.flatMap((skill) => serversHolding(skill, inventory)));
    const notices = [...down].map(
      (server) => `The server ${server.name} ${troubleOf(server)}, so print this again once it is ready. `,
    );
    log.warn(
      {},
      `Not available, and so left out: ${commands}. ${notices.join("")}\`deskhand skills list\` says what each needs.`,
    );
  }
  if (loaded.problems.some(({ severity }) => severity === "error")) {
    log.warn({}, "A skill did not load, and so has no command. `deskhand skills list` says why.");
  }
  for (const problem of problems) log.warn({}, problem);
  console.log(JSON.stringify(manifest, null, 2));
}
