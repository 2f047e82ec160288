// The tools that the engine offers by itself.

export const USE_SKILL = "use_skill";
/** Finds skills that the prompt has no room to describe. */
export const SEARCH_SKILLS = "search_skills";
export const ASK_USER = "ask_user";
export const WITHDRAW_CARD = "withdraw_card";
export const READ_SKILL_FILE = "read_skill_file";
