// What the model is told to do after a call to an MCP server or an API has failed.

export const TRY_LATER = "Nothing was changed. Try again later, or tell whoever runs this bot.";
export const CORRECT_ARGUMENTS = "Correct the arguments and try again.";
