const list = (type: Intl.ListFormatType) => (names: readonly string[]) =>
  new Intl.ListFormat("en-GB", { type }).format(names);
const quoted = (commands: readonly string[]): string =>
  list("disjunction")(commands.map((command) => `"${command}"`));

/**
 * The bot's own words. Under `card`, `form`, `click`, `policy` and `terminal` they are plain text, and elsewhere Markdown.
 * Only `terminal` spells out a command. The rest are given it as it is typed where they are shown.
 */
export const en = {
  labelled: (label: string, text: string) => `${label}: ${text}`,
  card: {
    title: {
      approval: "Approval needed",
      unknown: "Did this happen?",
      question: "Question",
      answered: "Answered",
      passed: "Question closed",
      recalled: "Withdrawn",
      replaced: "Replaced",
      approved: "Approved",
      denied: "Denied",
      withdrawn: "Withdrawn",
      edited: "Edited",
      expired: "Expired",
      voided: "Cancelled",
      happened: "It happened",
      notHappened: "It did not happen",
    },
    button: {
      approve: "Approve",
      deny: "Deny",
      edit: "Edit",
      denyWithReason: "Deny with a reason",
      happened: "It happened",
      notHappened: "It did not happen",
      answer: "Answer",
    },
    command: {
      approve: (code: string) => `approve ${code}`,
      deny: (code: string) => `deny ${code}`,
      edit: (code: string) => `edit ${code} name=value`,
      denyWithReason: (code: string) => `deny ${code} your reason`,
      happened: (code: string) => `happened ${code}`,
      notHappened: (code: string) => `not-happened ${code}`,
      leaveOut: (code: string) => `approve ${code} except numbers`,
      answer: (code: string, key = "your answer") => `answer ${code} ${key}`,
    },
    anyOf: list("disjunction"),
    allOf: list("conjunction"),
    someOf: (count: number, who: string) => `${count} more from ${who}`,
    editedBy: "Edited by",
    rule: "Rule",
    votes: "Votes",
    tally: (given: number, needed: number, names: string) => `${given} of ${needed}${names && ` (${names})`}`,
    facts: "Facts",
    cause: "Cause",
    inDoubt: (count: number) => ({
      label: "Take care",
      value: `Earlier uses of this tool that may or may not have happened: ${count}. Make sure that this repeats none.`,
    }),
    factMissing: (why: string) => `could not be looked up (${why})`,
    inquiring: (who: string) =>
      `The outcome is unknown. It is held until ${who} has checked the other system and answered.`,
    withdrawnBy: (name: string, at: string) => `Withdrawn by ${name}, ${at}. Nothing was changed.`,
    because: (reason: string) => `Reason: ${reason}`,
    replacedBy: (name: string, at: string) =>
      `Edited by ${name}, ${at}. These arguments will not run, and votes for them no longer count.`,
    happened: (name: string, at: string) => `${name} confirmed that it happened, ${at}.`,
    notHappened: (name: string, at: string) =>
      `${name} confirmed that it did not happen, ${at}. Trying again needs a new approval.`,
    resultArrived: "The result has arrived, so nobody needs to check.",
    stopped: "The request was stopped.",
    askedBy: "Asked by",
    tool: "Tool",
    expires: "Expires",
    code: "Code",
    runTool: (tool: string) => `Run ${tool}`,
    waitingFor: (name: string) => `Waiting for ${name}. Nothing has been changed yet.`,
    approvedBy: (name: string, at: string) => `Approved by ${name}, ${at}.`,
    deniedBy: (name: string, at: string) => `Denied by ${name}, ${at}. Nothing was changed.`,
    expiredAt: (at: string) => `Expired ${at} with no decision. Nothing was changed.`,
    voided: (why: string) => `Cancelled. ${why}`,
    toolChanged: (tool: string) => `The tool ${tool} has changed since this was asked.`,
    toolGone: (tool: string) => `The tool ${tool} is no longer offered.`,
    serverDown: (server: string) => `The server ${server} cannot be reached.`,
    undelivered: "Its card could not be posted.",
    runFailed: "The request ran into an error.",
  },
  form: {
    editIntro: "Saving clears the votes so far and posts a new card. You then count as a requester.",
    save: "Save",
    cancel: "Cancel",
    reason: "Reason",
  },
  click: {
    notFound: "I cannot find that request. Check the code on its card.",
    notYours: (who: string) => `Only ${who} can decide this request.`,
    notYourOwn: (who: string) =>
      `You asked for this or edited it, so you cannot approve it yourself. It needs someone else from ${who}.`,
    sameToken:
      "A program asked for this with your token, so it cannot be decided with that token. Decide it in your chat app.",
    kept: "I cannot check this just now. Your click is kept, and I will tell you in a direct message what came of it.",
    behindObjection: "an earlier denial or edit of this request is still being checked",
    noFormYet: (command: string) => `I could not look you up in time. Press again, or send me "${command}".`,
    alreadyVoted: "Your approval is already counted. It needs another person's.",
    closed: (status: string) => `That request is already settled. ${status}`,
    settled: (how: string, summary: string) => `${how}: ${summary}`,
    counted: (status: string) => `Recorded. ${status}`,
    typeOne: (commands: readonly string[]) => `Send ${quoted(commands)}.`,
    howToEdit: (command: string, names: string) =>
      `To edit it, send "${command}", with one or more of ${names}.`,
    badEdit: (why: string) => `The edit was not made, and the request stays as it was. ${why}`,
    noSuchArgument: (name: string, names: string) => `There is no argument ${name}. There are: ${names}.`,
    unchanged: "That changes nothing, so the request stays as it was.",
    reasonTooLong: (limit: number) =>
      `Please keep the reason within ${limit} characters. The request is still open.`,
  },
  policy: {
    refused: (rule: string) => `Rule ${rule} refuses it.`,
    broken: (rule: string, why: string) => `Rule ${rule} could not be evaluated (${why}), so it is refused.`,
    lookupFailed: (why: string) =>
      `I could not look up who is allowed, so I must refuse. Please try again later. (${why})`,
    lookupWaits: (limit: string) =>
      `I cannot look up who is allowed just now. Your request is kept, and I will keep trying for up to ${limit}.`,
    tooFew: (needed: number, who: string, able: number) =>
      `Too few people could approve it: it needs ${needed} from ${who}, and ${able} could, since nobody approves their own request. Ask the operator to add approvers.`,
    anonymous:
      "I cannot tell who you are in this organisation, so you cannot approve changes. Please ask a colleague who is a member.",
    votesLapsed:
      "The rule or the approvers have changed, and the votes given are no longer enough. Nothing was changed, and it needs approval again.",
    barred: {
      guest: "Guests cannot use this bot. The operator can let them in with access.guests.",
      outsider:
        "People from other organisations cannot use this bot. The operator can let them in with access.outsiders.",
      deactivated: "The account is deactivated.",
    },
    skillFor: (skill: string, who: string) => `The skill ${skill} is only for ${who}.`,
    skillUnavailable: (skill: string) =>
      `The skill ${skill} is not available, since a service that it needs is not set up or cannot be reached.`,
    skillElsewhere: (skill: string) => `The skill ${skill} is not available in this conversation.`,
    capScope: {
      person: (tools: string, per: string) => `${tools} in ${per}, for each person`,
      everyone: (tools: string, per: string) => `${tools} in ${per}, for everyone together`,
    },
    capCount: (scope: string, limit: string) =>
      `The cap is ${limit} uses of ${scope}, and it has been reached.`,
    capTotal: (scope: string, limit: string, used: string) =>
      `It would pass the cap of ${limit} for ${scope}. So far ${used} is used.`,
    capBroken: (why: string) => `A cap could not be evaluated (${why}), so it is refused.`,
  },
  control: {
    paused: (resume: string) =>
      `⏸️ All writes are paused, on every replica. Reads and approvals go on. To let writes run again, send ${resume}.`,
    resumed: (held: number) => `▶️ Writes are resumed. Held writes that will now be checked and run: ${held}.`,
    held: (summary: string, by: string, resume: string) =>
      `⏸️ Held, because ${by} has paused all writes: ${summary}\n\nIt will run after an admin sends ${resume}.`,
    notAdmin: "Only someone with the admin role can do that.",
    stopped: "Stopped. A change that was already sent will still report its result.",
    othersGoOn: (count: number, stop: string) =>
      `That was one request. Others of yours that go on: ${count}. To end one, send ${stop} in its thread.`,
    nothingToStop: "You have no request under way here.",
    waiting: (count: number, shown: number) =>
      count === 0
        ? "Nothing waits for you."
        : `Waiting for you: ${count}${shown < count ? `, of which the oldest ${shown} follow` : ""}`,
    auditIntact: (rows: number, head: string) => `The record verifies. Rows: ${rows}. Head: ${head}`,
    listSent: "I have sent you the list in a direct message.",
  },
  receipt: {
    ran: (summary: string, result: string) =>
      `↩️ Ran: ${summary}\n\n${result ? `The tool returned:\n\n${result}` : "The tool returned nothing."}`,
    presented: (line: string) => `↩️ Result: ${line}`,
    late: (receipt: string) => `The result has now arrived.\n\n${receipt}`,
    failed: (summary: string, why: string) => `❌ Failed: ${summary}\n\n${why}`,
    unknown: (summary: string, runId: string) =>
      `⚠️ The outcome is unknown: ${summary}\n\nIt was started, but no clear result came back, so it may or may not have happened. I will not try it again until someone has checked. (Run ${runId})`,
    cause: (why: string) => `Cause: ${why}`,
    expired: (summary: string) => `⌛ The approval expired, so nothing was changed: ${summary}`,
    voided: (summary: string, why: string) => `🚫 Cancelled: ${summary}\n\n${why} Nothing was changed.`,
    refused: (summary: string, why: string) => `🚫 Refused: ${summary}\n\n${why} Nothing was changed.`,
    repeated: (summary: string, why: string) => `🔁 ${summary}\n\n${why}`,
    denied: (summary: string, status: string) => `🚫 ${summary}\n\n${status}`,
    answered: (summary: string, status: string) => `☑️ ${summary}\n\n${status}`,
    neverSent: "The bot was held up for too long, so it was never sent. You can ask for it again.",
    ranAfterAll: (receipt: string) =>
      `⚠️ Its result has now arrived, so this did run after all. Read the result before you approve it again.\n\n${receipt}`,
    failedAfterAll: (summary: string, why: string) =>
      `⚠️ Its result has now arrived, and this did not happen after all: ${summary}\n\n${why}`,
    reminder: (summary: string, code: string, at: string, status: string) =>
      `⏰ Reminder: request ${code} expires ${at}. ${summary}\n\n${status}`,
    twin: {
      pending: (code: string) =>
        `That request is already waiting for approval, on the card with code ${code}.`,
      approved: (code: string) =>
        `That change has just been approved, on the card with code ${code}. I will not make it twice.`,
      happened: "The earlier attempt turned out to have run, so it is not made again.",
      unknown:
        "The same change was tried before and its outcome is unknown, so it is held until someone answers that card.",
    },
    finished: "Finished.",
  },
  limit: {
    messageChars: (limit: string) =>
      `That message is longer than the limit of ${limit} characters. Please send a shorter one.`,
    messagesPerMinute: (limit: number) =>
      `You have reached the limit of ${limit} messages a minute. Please send that one again in a minute.`,
    waitingMessages:
      "I am busy just now. Your message is kept and waits its turn, so there is no need to send it again.",
    rounds: (limit: number) =>
      `I stopped at the limit of ${limit} rounds of tool calls, so this may be incomplete.`,
    handOff: (limit: number) =>
      `I could not finish within the limit of ${limit} rounds of tool calls. Please hand this to a person, or ask for a smaller part of it.`,
    runTime: (limit: string) =>
      `I stopped at the time limit of ${limit} for one request. Please hand this to a person, or ask for a smaller part of it.`,
    runTokens: (limit: string) =>
      `I stopped at the limit of ${limit} tokens for one request. Please hand this to a person, or ask for a smaller part of it.`,
    budgetPerson: (limit: string, per: string) => `You have used your budget of ${limit} tokens in ${per}.`,
    budgetEveryone: (limit: string, per: string) =>
      `The bot has used its budget of ${limit} tokens in ${per}.`,
    toolCall: (tool: string, limit: string) => `The tool ${tool} gave no answer within ${limit}.`,
    toolCallHint: "Ask for less, or try again later.",
    cutShort: "The model's reply was cut short, so this may be incomplete.",
  },
  fault: {
    modelSilent: (limit: string) => `The model was silent for ${limit}, so I stopped waiting.`,
    modelSlow: (limit: string) => `The model did not finish its reply within ${limit}, so I stopped waiting.`,
    modelCut:
      "The model's reply was cut short, so none of its calls was made. Ask for less at a time, or have the operator raise model.maxTokens.",
    nothingDone: "Note: I made no change for this message, and will take no further step on it.",
    modelOverflow: "That is more than the model can read at once. Please ask for less.",
    modelFailed: "I could not get an answer from the model.",
    refusalHint: "Change the request and try again.",
    toolHint: "Check the request, or try again later.",
    workflow: (why: string, runId: string) =>
      `This command could not go on: ${why}. What ran above is not undone. (Run ${runId})`,
    changeStands: (runId: string) =>
      `What ran above is not undone, so do not ask for it again before you have read its result. (Run ${runId})`,
    tryAgain: (runId: string, help: string) =>
      `Please try again. The commands under ${help} still work. (Run ${runId})`,
    internal: (runId: string) =>
      `Something went wrong on my side, and I had to stop. The operator can find it in the log under run ${runId}.`,
  },
  terminal: {
    welcome: "Deskhand. Type /help for the commands, and /exit to leave.",
    demoWelcome: "Deskhand demo, on sample tickets. Type /help for the commands, and /exit to leave.",
    demoLink: (url: string) =>
      `\nThe Deskhand demo is running, on sample data. Open this link on this machine:\n\n  ${url}\n\nA sample alert waits among its chats. Ctrl-C stops it.`,
    demoNext: "Now try a change, which waits for your approval: /assign T20250615001 me",
    ask: (code: string) => `Approve ${code}? [y = approve, n = deny, e = edit, Enter = later] `,
    inquire: (code: string) => `Did ${code} happen? [y, n, Enter = later] `,
    putOff: (commands: readonly string[]) => `It stays open. Type ${quoted(commands)} when you are ready.`,
    later: (chat: string, [yes, no]: readonly string[]) =>
      `A request is still open. To decide it: ${chat} ${yes} (or ${no})`,
  },
  help: {
    commands: "**Commands**",
    own: {
      approvals: "List what waits for your decision.",
      connections: "See, connect and disconnect your accounts in other services.",
      remember: "Keep your words as a note, for this room or for you alone.",
      memory: "See the notes that are used here, and forget one.",
      schedules: "See, pause and delete your schedules and reminders.",
      console: "Get a link to the console, by direct message.",
      stop: "End your request.",
      pause: "Hold all writes. For admins.",
      resume: "Let writes run again. For admins.",
      new: "Start afresh, forgetting this conversation.",
      help: "Show this list.",
    },
    mentionFirst: (command: string) => `${command} (mention me first)`,
    needsMention: "In a group, mention me first.",
    inThread: (fresh: string) =>
      `In a thread, mention me before a command. For example, ${fresh} makes me forget that thread.`,
    nothingToReset: (fresh: string) =>
      `Nothing was reset: each message to me outside a thread is a new conversation already. To make me forget a thread, send ${fresh} in it.`,
    plainWords: "You can also ask in your own words. I ask for approval before I change anything.",
    noModel: "No model is configured, so I understand only these commands.",
    addModel: "To add one, set `OPENAI_BASE_URL`, `OPENAI_API_KEY` and `OPENAI_MODEL`.",
    restUndone: (words: string) => `I have not done this part: "${words}".`,
    restNeedsModel: "It needs a model.",
    needsModel: (skill: string) => `The skill ${skill} needs a model.`,
    unknownCommand: (command: string) => `There is no command ${command}.`,
    didYouMean: (command: string) => `Did you mean ${command}?`,
    usage: (usage: string) => `Usage: ${usage}`,
    reset: "Starting afresh. Requests that wait for approval stay open.",
    unreadable:
      "I need a model to read files and pictures, and none is set up. Please paste the part that matters.",
  },
};
