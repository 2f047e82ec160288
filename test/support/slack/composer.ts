import type { people, Where } from "./people.ts";
import { BOT } from "./workspace.ts";

/** The box that people type in, which keeps back what Slack's keeps back. */
export function composer({ say, command }: ReturnType<typeof people>) {
  let registered: string[] = [];
  return {
    /** Registers a manifest's slash commands. */
    install(manifest: any) {
      registered = manifest.features.slash_commands.map((declared: any) => declared.command);
    },

    /** Types a line as a person sees it, picking the bot from the list at `@Deskhand`, and presses Enter. */
    async type(user: string, line: string, where: Where = {}) {
      const escaped = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      const [name] = /^\/\S+/.exec(line) ?? [];
      if (!name) return say(user, escaped.replace(/@Deskhand\b/gi, `<@${BOT.user}>`), where);
      if (!registered.includes(name)) throw new Error(`${name} is not a valid command.`);
      if (where.thread) throw new Error(`${name} is not supported in threads.`);
      return command(user, escaped, where);
    },
  };
}
