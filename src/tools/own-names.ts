// The tools that the engine offers by itself.

export const USE_SKILL = "use_skill";
/** Finds skills that the prompt has no room to describe. */
export const SEARCH_SKILLS = "search_skills";
export const ASK_USER = "ask_user";
export const WITHDRAW_CARD = "withdraw_card";
export const READ_SKILL_FILE = "read_skill_file";

/** Whether a call of `name` could mean this tool: by its whole name, or by its name without its server's. */
export function goesBy(tool: { name: string }, name: string): boolean {
  return tool.name === name || tool.name.endsWith(`__${name}`);
}
