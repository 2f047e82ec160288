import { isImage } from "../images.ts";
import { checkMetadata, checkReplacement, checkView, contentOf, recordEffects, within } from "./rules.ts";
import { BOT, Refusal, type Stored, Violation, visibleText, type Workspace } from "./workspace.ts";

const NO_UNFURL = { unfurl_links: false, unfurl_media: false };
const TRIGGER_LASTS_MS = 3000;
const TASK_STATES = ["pending", "in_progress", "complete", "error"];

const LISTED = { public_channel: "channel", private_channel: "group", mpim: "mpim", im: "im" };
const SCOPE_STEMS = { channel: "channels", group: "groups", im: "im", mpim: "mpim" };

const typesIn = (args: any): string[] =>
  (args.types ?? "public_channel").split(",").map((type: string) => LISTED[type]);

/** The scopes that a call needs. */
export function scopesOf(workspace: Workspace, method: string, args: any): string[] {
  if (method === "users.conversations") return typesIn(args).map((type) => `${SCOPE_STEMS[type]}:read`);
  return [scopeOf(workspace, method, args) ?? []].flat();
}

function scopeOf(workspace: Workspace, method: string, args: any) {
  if (method === "chat.getPermalink") return undefined;
  if (method === "files.info") return "files:read";
  if (method.startsWith("chat.")) return "chat:write";
  if (method.startsWith("files.")) return "files:write";
  if (method === "users.info") return "users:read";
  if (method === "usergroups.users.list") return "usergroups:read";
  if (method === "conversations.open") return "im:write";
  if (!method.startsWith("conversations.")) return undefined;
  const type = workspace.channels[args.channel]?.type ?? "channel";
  return `${SCOPE_STEMS[type]}:${method === "conversations.info" ? "read" : "history"}`;
}

function described({ channels }: Workspace, id: string) {
  const { type, name, archived = false, shared = false } = channels[id]!;
  const kind = { is_im: type === "im", is_mpim: type === "mpim", is_private: type !== "channel" };
  return { id, name, ...kind, is_archived: archived, is_shared: shared, is_ext_shared: shared };
}

/** A root says how many replies it has, and when the last one came. */
function withReplies(workspace: Workspace, root: Stored) {
  const replies = workspace.repliesTo(root);
  const thread = { thread_ts: root.ts, reply_count: replies.length, latest_reply: replies.at(-1)?.ts };
  return replies.length > 0 ? { ...root, ...thread } : root;
}

function post(workspace: Workspace, args: any, fields: { text: string; [field: string]: any }) {
  if (workspace.enter(args.channel).archived) throw new Refusal("is_archived");
  const { channel } = args;
  // Slack ignores the `thread_ts` of a deleted message, and reports success.
  const strays = workspace.deleted.has(args.thread_ts);
  const thread_ts = strays ? undefined : args.thread_ts;
  if (thread_ts && !workspace.find(channel, thread_ts)) throw new Violation("thread_not_found", thread_ts);
  const message = workspace.add({ channel, thread_ts, user: BOT.user, bot_id: BOT.id, ...fields });
  if (strays) workspace.strays.push(message);
  return message;
}

function own(workspace: Workspace, args: any) {
  workspace.enter(args.channel);
  const message = workspace.find(args.channel, args.ts);
  if (!message) throw new Refusal("message_not_found");
  if (message.bot_id !== BOT.id) throw new Violation("cant_update_message", "it is someone else's");
  return message;
}

function live(workspace: Workspace, args: any) {
  const message = own(workspace, args);
  if (!message.streaming) throw new Refusal("message_not_in_streaming_state");
  return message;
}

function append(workspace: Workspace, message: Stored, args: any) {
  if (args.markdown_text !== undefined) throw new Violation("streaming_mode_mismatch", "use chunks");
  let text = message.blocks?.[0]?.text ?? "";
  for (const chunk of args.chunks ?? []) {
    if (chunk.type === "markdown_text") {
      within(chunk.text, 12_000, "a text chunk", "invalid_chunks");
      text += chunk.text;
    } else if (chunk.type === "task_update" && chunk.id && TASK_STATES.includes(chunk.status)) {
      within(chunk.title, 256, "a task's title", "invalid_chunks");
      message.tasks = { ...message.tasks, [chunk.id]: { title: chunk.title, status: chunk.status } };
    } else throw new Violation("invalid_chunks", JSON.stringify(chunk));
  }
  if (text.length > 12_000) throw new Violation("msg_too_long", "the stream is over 12,000 characters");
  message.blocks = [{ type: "markdown", text }];
  // Chunks join on Slack's side, so the whole text counts.
  recordEffects(workspace, message, NO_UNFURL);
}

function slice<T>(items: T[], args: any) {
  const start = Number(args.cursor ?? 0);
  const end = start + Math.min(Number(args.limit ?? 100), 200);
  const next_cursor = end < items.length ? String(end) : "";
  return { shown: items.slice(start, end), response_metadata: { next_cursor } };
}

function page(all: Stored[], args: any, filled = (message: Stored) => message) {
  const { shown, response_metadata } = slice(all, args);
  const messages = shown.map(filled).map(({ channel, streaming, tasks, metadata, ...message }) => ({
    type: "message",
    ...message,
    metadata:
      metadata && (args.include_all_metadata === "true" ? metadata : { event_type: metadata.event_type }),
  }));
  return { messages, has_more: response_metadata.next_cursor !== "", response_metadata };
}

function inRange(message: Stored, args: any) {
  if (args.inclusive === "true" && [args.oldest, args.latest].includes(message.ts)) return true;
  return (!args.oldest || message.ts > args.oldest) && (!args.latest || message.ts < args.latest);
}

export const METHODS: Record<string, (workspace: Workspace, args: any) => any> = {
  "auth.test": ({ enterprise }) => ({
    user_id: BOT.user,
    user: "deskhand",
    bot_id: BOT.id,
    team_id: BOT.team,
    team: "Sample",
    enterprise_id: enterprise,
  }),

  "users.info"(workspace, { user: id }) {
    const user = workspace.users[id];
    if (!user) throw new Refusal("user_not_found");
    const { name, email, ...more } = user;
    const profile = { display_name: "", real_name: name, email };
    return { user: { id, team_id: BOT.team, name: id.toLowerCase(), real_name: name, profile, ...more } };
  },

  "usergroups.users.list"(workspace, { usergroup }) {
    const users = workspace.groups[usergroup];
    if (!users) throw new Refusal("no_such_subteam");
    return { users };
  },

  "views.open"(workspace, args) {
    const trigger = workspace.triggers.get(args.trigger_id);
    if (!trigger) throw new Violation("invalid_trigger_id");
    if (trigger.used) throw new Violation("exchanged_trigger_id");
    if (Date.now() - trigger.at > TRIGGER_LASTS_MS) throw new Refusal("expired_trigger_id");
    trigger.used = true;
    const view = { ...checkView(args.view, "modal"), id: `V${workspace.nextTs()}` };
    workspace.modals.set(trigger.user, view);
    return { view };
  },

  "views.publish"(workspace, args) {
    if (!workspace.users[args.user_id]) throw new Violation("invalid_arguments", "no such user_id");
    const view = { ...checkView(args.view, "home"), id: `V${workspace.nextTs()}` };
    workspace.homes.set(args.user_id, view);
    return { view };
  },

  "conversations.open"(workspace, { users }) {
    if (!workspace.users[users]) throw new Refusal("user_not_found");
    return { channel: { id: workspace.dmOf(users) } };
  },

  "conversations.history"(workspace, args) {
    workspace.enter(args.channel);
    const shown = workspace.stored.filter(
      (m) => m.channel === args.channel && (!m.thread_ts || m.subtype === "thread_broadcast"),
    );
    const roots = shown.filter((message) => inRange(message, args)).reverse();
    return page(roots, args, (root) => withReplies(workspace, root));
  },

  "conversations.info"(workspace, { channel: id }) {
    const { type, member } = workspace.channels[id] ?? {};
    if (type !== "channel" && !member) throw new Refusal("channel_not_found");
    return { channel: { ...described(workspace, id), is_member: member } };
  },

  /** Of someone's private conversations, only those that the bot is in too. */
  "users.conversations"(workspace, args) {
    if (!workspace.users[args.user]) throw new Refusal("user_not_found");
    if (Number(args.limit) > 999) throw new Violation("invalid_limit");
    const all = Object.entries(workspace.channels)
      .filter(([, { type, member }]) => typesIn(args).includes(type) && (member || type === "channel"))
      .filter(([, { people }]) => people?.includes(args.user) ?? true)
      .map(([id]) => described(workspace, id));
    const { shown: channels, response_metadata } = slice(all, args);
    return { channels, response_metadata };
  },

  "files.info"(workspace, { file }) {
    const { info } = workspace.files.get(file) ?? {};
    if (!info) throw new Refusal("file_not_found");
    return { file: info };
  },

  "chat.getPermalink"(workspace, { channel, message_ts }) {
    workspace.enter(channel);
    if (!workspace.find(channel, message_ts)) throw new Refusal("message_not_found");
    return { channel, permalink: workspace.permalink(channel, message_ts) };
  },

  "conversations.replies"(workspace, args) {
    workspace.enter(args.channel);
    const root = workspace.find(args.channel, args.ts);
    if (!root) throw new Refusal("thread_not_found");
    const replies = workspace.repliesTo(root);
    return page([root, ...replies.filter((message) => inRange(message, args))], args);
  },

  "chat.postMessage"(workspace, args) {
    const message = post(workspace, args, { ...contentOf(args), metadata: checkMetadata(args.metadata) });
    recordEffects(workspace, message, args);
    const { channel, ...posted } = message;
    return { channel, ts: message.ts, message: { type: "message", ...posted } };
  },

  "files.getUploadURLExternal"(workspace, { filename, length, alt_txt: alt }) {
    if (!filename || !(Number(length) > 0)) throw new Violation("invalid_arguments", "a name and a length");
    if (alt?.length > 1000) throw new Violation("alt_txt_too_large");
    const id = `F${workspace.nextTs().replace(".", "")}`;
    workspace.uploads.set(id, { name: filename, length: Number(length), alt });
    return { file_id: id, upload_url: `${workspace.url}/upload/${id}` };
  },

  "files.completeUploadExternal"(workspace, { files: [{ id, title }], channel_id: channel, thread_ts }) {
    const upload = workspace.uploads.get(id);
    if (!upload) throw new Refusal("file_not_found");
    if (!upload.content) throw new Violation("file_not_found", "no bytes were sent");
    workspace.uploads.delete(id);
    const { name, content, alt } = upload;
    const image = isImage(name, content) && { picture: { bytes: content, caption: title, alt } };
    const files = [{ id, name, ...(image || { content: content.toString(), bytes: content }) }];
    post(workspace, { channel, thread_ts }, { text: "", files });
    return { files: [{ id }] };
  },

  "chat.postEphemeral"(workspace, args) {
    workspace.enter(args.channel);
    const content = contentOf(args);
    recordEffects(workspace, content, {});
    const { channel, user } = args;
    workspace.ephemerals.push({ channel, user, text: visibleText(content), via: "chat.postEphemeral" });
    return { message_ts: workspace.nextTs() };
  },

  "chat.update"(workspace, args) {
    const message = own(workspace, args);
    if (message.streaming) throw new Violation("streaming_state_conflict");
    if (Buffer.byteLength(args.text ?? "") > 4000) throw new Violation("msg_too_long", "text over 4,000");
    const metadata = checkMetadata(args.metadata) ?? message.metadata;
    const content = contentOf(args);
    checkReplacement(message.blocks, content.blocks);
    Object.assign(message, content, { metadata, tasks: undefined });
    // An edit takes no unfurl flags.
    recordEffects(workspace, message, {});
    return { channel: message.channel, ts: message.ts };
  },

  "chat.delete"(workspace, args) {
    workspace.delete(own(workspace, args));
    return {};
  },

  "chat.startStream"(workspace, args) {
    if (!args.thread_ts) throw new Violation("invalid_arguments", "a stream needs thread_ts");
    if (args.metadata) throw new Violation("invalid_arguments", "startStream takes no metadata");
    if (workspace.enter(args.channel).type !== "im") {
      if (!args.recipient_user_id) throw new Violation("missing_recipient_user_id");
      if (!args.recipient_team_id) throw new Violation("missing_recipient_team_id");
    }
    if (workspace.deleted.has(args.thread_ts)) throw new Refusal("invalid_thread_ts");
    const message = post(workspace, args, { text: "", streaming: true });
    append(workspace, message, args);
    return { channel: message.channel, ts: message.ts };
  },

  "chat.appendStream"(workspace, args) {
    if (!args.chunks?.length) throw new Violation("invalid_chunks", "nothing to append");
    append(workspace, live(workspace, args), args);
    return { channel: args.channel, ts: args.ts };
  },

  "chat.stopStream"(workspace, args) {
    const message = live(workspace, args);
    append(workspace, message, args);
    Object.assign(message, { streaming: false, metadata: checkMetadata(args.metadata) });
    return { channel: args.channel, ts: args.ts };
  },
};
