/** The bot's own words. Under `card`, `click` and `terminal` they are plain text, and elsewhere Markdown. */
export const en = {
  card: {
    title: {
      pending: "Approval needed",
      approved: "Approved",
      denied: "Denied",
      expired: "Expired",
      voided: "Cancelled",
    },
    approve: "Approve",
    deny: "Deny",
    askedBy: "Asked by",
    tool: "Tool",
    expires: "Expires",
    code: "Code",
    runTool: (tool: string) => `Run ${tool}`,
    waitingFor: (name: string) => `Waiting for ${name}. Nothing has been changed yet.`,
    approvedBy: (name: string, at: string) => `Approved by ${name}, ${at}.`,
    deniedBy: (name: string, at: string) => `Denied by ${name}, ${at}. Nothing was changed.`,
    expiredAt: (at: string) => `Expired ${at} with no decision. Nothing was changed.`,
    voided: (why: string) => `Cancelled. ${why} Nothing was changed.`,
    toolChanged: (tool: string) => `The tool ${tool} has changed since this was asked.`,
    toolGone: (tool: string) => `The tool ${tool} is no longer offered.`,
    serverDown: (server: string) => `The server ${server} cannot be reached.`,
    undelivered: "Its card could not be posted.",
    runFailed: "The request ran into an error.",
  },
  click: {
    notFound: "I cannot find that request. Check the code on its card.",
    notYours: (name: string) => `Only ${name}, who asked for this, can decide it.`,
    closed: (status: string) => `That request is already settled. ${status}`,
    approved: (summary: string) => `Approved: ${summary}`,
    denied: (summary: string) => `Denied: ${summary}`,
  },
  receipt: {
    done: (what: string) => `✅ Done: ${what}`,
    late: (what: string) => `✅ The result has now arrived. Done: ${what}`,
    failed: (summary: string, why: string) => `❌ Failed: ${summary}\n\n${why}`,
    unknown: (summary: string, runId: string) =>
      `⚠️ The outcome is unknown: ${summary}\n\nIt was started, but no result came back, so it may or may not have happened. I will not try it again. Please check before you ask for it again. (Run ${runId})`,
    expired: (summary: string) => `⌛ The approval expired, so nothing was changed: ${summary}`,
    voided: (summary: string, why: string) => `🚫 Cancelled: ${summary}\n\n${why} Nothing was changed.`,
    anonymous:
      "I cannot tell who you are in this organisation, so you cannot approve changes. Please ask a colleague who is a member.",
    twin: {
      pending: (code: string) =>
        `That change is already waiting for approval, on the card with code ${code}.`,
      approved: (code: string) =>
        `That change has just been approved, on the card with code ${code}. I will not make it twice.`,
      unknown: (code: string) =>
        `That change was tried before (code ${code}) and its outcome is unknown, so it is held until someone has checked.`,
    },
    finished: "Finished.",
  },
  limit: {
    messageChars: (limit: string) =>
      `That message is longer than the limit of ${limit} characters. Please send a shorter one.`,
    messagesPerMinute: (limit: number) =>
      `You have reached the limit of ${limit} messages a minute. Please send that one again in a minute.`,
    rounds: (limit: number) =>
      `I stopped at the limit of ${limit} rounds of tool calls, so this may be incomplete.`,
    handOff: (limit: number) =>
      `I could not finish within the limit of ${limit} rounds of tool calls. Please hand this to a person, or ask for a smaller part of it.`,
    runTime: (limit: string) =>
      `I stopped at the time limit of ${limit} for one request. Please hand this to a person, or ask for a smaller part of it.`,
    runTokens: (limit: string) =>
      `I stopped at the limit of ${limit} tokens for one request. Please hand this to a person, or ask for a smaller part of it.`,
    toolCall: (tool: string, limit: string) => `The tool ${tool} gave no answer within ${limit}.`,
    toolCallHint: "Ask for less, or try again later.",
    cutShort: "The model's reply was cut short, so this may be incomplete.",
  },
  fault: {
    modelSilent: (limit: string) => `The model was silent for ${limit}, so I stopped waiting.`,
    modelSlow: (limit: string) => `The model did not finish its reply within ${limit}, so I stopped waiting.`,
    modelOverflow: "That is more than the model can read at once. Please ask for less.",
    modelFailed: "I could not get an answer from the model.",
    refusalHint: "Change the request and try again.",
    toolHint: "Check the request, or try again later.",
    changeStands: (runId: string) =>
      `What is marked as done above stands, so do not ask for it again. (Run ${runId})`,
    tryAgain: (runId: string) => `Please try again. The commands under \`/help\` still work. (Run ${runId})`,
    internal: (runId: string) =>
      `Something went wrong on my side, and I had to stop. The operator can find it in the log under run ${runId}.`,
  },
  terminal: {
    welcome: "Deskhand. Type /help for the commands, and /exit to leave.",
    demoWelcome: "Deskhand demo, on sample tickets. Type /help for the commands, and /exit to leave.",
    demoNext: "Now try a change, which waits for your approval: /assign T20250615001 me",
    ask: (code: string) => `Approve ${code}? [y = approve, n = deny, Enter = later] `,
    putOff: (code: string) => `It stays open. Type "approve ${code}" or "deny ${code}" when you are ready.`,
    later: (command: string, code: string) =>
      `A request is still open. To decide it: ${command} approve ${code} (or deny)`,
  },
  help: {
    commands: "**Commands**",
    help: "Show this list.",
    new: "Start afresh, forgetting this conversation.",
    plainWords: "You can also ask in your own words. I ask for approval before I change anything.",
    noModel: "No model is configured, so I understand only these commands.",
    addModel: "To add one, set `OPENAI_BASE_URL`, `OPENAI_API_KEY` and `OPENAI_MODEL`.",
    needsModel: (command: string) => `\`${command}\` needs a model.`,
    unknownCommand: (command: string) => `There is no command ${command}.`,
    usage: (usage: string) => `Usage: \`${usage}\``,
    reset: "Starting afresh. Requests that wait for approval stay open.",
    unreadable: "I can read only text, not files or pictures. Please paste the part that matters.",
  },
};
