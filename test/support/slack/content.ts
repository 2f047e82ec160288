import { BOT, type Workspace } from "./workspace.ts";

/** What comes with a message, as the fields that Slack adds to it. Give it under `with`. */
export type Extra = { files?: any[]; attachments?: any[] };

const MEDIA_TYPES: Record<string, string> = {
  csv: "text/csv",
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  html: "text/html",
  jpg: "image/jpeg",
  log: "text/plain",
  pdf: "application/pdf",
  png: "image/png",
  txt: "text/plain",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

export function fieldsOf(extras: Extra[] = []): Extra {
  const files = extras.flatMap((extra) => extra.files ?? []);
  const attachments = extras.flatMap((extra) => extra.attachments ?? []);
  return { ...(files.length > 0 && { files }), ...(attachments.length > 0 && { attachments }) };
}

/** The block that Slack makes of a person's text. */
export function richText(text: string) {
  const elements = text
    .split(/(<@\w+>)/)
    .filter(Boolean)
    .map((piece) =>
      /^<@\w+>$/.test(piece) ? { type: "user", user_id: piece.slice(2, -1) } : { type: "text", text: piece },
    );
  return { type: "rich_text", elements: [{ type: "rich_text_section", elements }] };
}

/** Files, forwards, tables and alerts. */
export function content(workspace: Workspace) {
  function file(name: string, bytes: string | Uint8Array, fields: object = {}): Extra {
    const id = `F${workspace.nextTs().replace(".", "")}`;
    const path = `${workspace.url}/files-pri/${BOT.team}-${id}`;
    const body = Buffer.from(bytes);
    const info = {
      id,
      name,
      title: name,
      mimetype: MEDIA_TYPES[name.split(".").at(-1)!] ?? "application/octet-stream",
      size: body.length,
      mode: "hosted",
      is_external: false,
      url_private: `${path}/${encodeURIComponent(name)}`,
      url_private_download: `${path}/download/${encodeURIComponent(name)}`,
      ...fields,
    };
    workspace.files.set(id, { info, body });
    return { files: [info] };
  }

  return {
    /** A file that Slack hosts, as in `mention("U1", "read this", { with: [file("q3.pdf", bytes)] })`. */
    file,

    /** A file in a Slack Connect channel, of which the message holds only the id. */
    connectFile(name: string, bytes: string | Uint8Array): Extra {
      const { id } = file(name, bytes).files![0];
      return { files: [{ id, mode: "file_access", file_access: "check_file_info" }] };
    },

    /** Someone's message, forwarded from C2. With `pasted`, it is the preview of a pasted permalink. */
    forward(
      author: string,
      text: string,
      {
        channel = "C2",
        pasted = false,
        ...rest
      }: { channel?: string; pasted?: boolean; with?: Extra[] } = {},
    ): Extra {
      const ts = workspace.nextTs();
      const name = workspace.users[author]?.name ?? author;
      const blocks = text ? [richText(text)] : [];
      const attachment = {
        ...(!pasted && { is_share: true }),
        is_msg_unfurl: true,
        author_id: author,
        author_name: name,
        channel_id: channel,
        ts,
        from_url: workspace.permalink(channel, ts),
        text,
        fallback: `[December 29th] ${name}: ${text}`,
        footer: "Slack Conversation",
        message_blocks: [{ team: BOT.team, channel, ts, message: { blocks } }],
        ...fieldsOf(rest.with),
      };
      return { attachments: [attachment] };
    },

    /** Cells pasted from a spreadsheet. The headings are rich text, and an empty cell is null. */
    table(rows: (string | number | null)[][]): Extra {
      const cell = (value: string | number | null, row: number) => {
        if (value === null || value === "") return null;
        if (typeof value === "number") return { type: "raw_number", value, text: value.toLocaleString("en") };
        return row === 0 ? richText(value) : { type: "raw_text", text: value };
      };
      const table = { type: "table", rows: rows.map((cells, row) => cells.map((each) => cell(each, row))) };
      return { attachments: [{ id: 1, fallback: "[no preview available]", blocks: [table] }] };
    },

    /** Another app's post with no `text`, at the top of C1. Its result says where to mention the bot under it. */
    alert(
      title: string,
      fields: Record<string, string> = {},
      { channel = "C1", thread }: { channel?: string; thread?: string } = {},
    ) {
      const mrkdwn = (text: string) => ({ type: "mrkdwn", text });
      const facts = Object.entries(fields).map(([label, value]) => mrkdwn(`*${label}*\n${value}`));
      const blocks = [
        { type: "section", text: mrkdwn(title), ...(facts.length > 0 && { fields: facts }) },
        { type: "context", elements: [mrkdwn("Sent by Monitor")] },
      ];
      const { ts } = workspace.add({
        channel,
        thread_ts: thread,
        subtype: "bot_message",
        bot_id: "BMONITOR",
        bot_profile: { name: "Monitor" },
        text: "",
        attachments: [{ id: 1, color: "d00000", fallback: "[no preview available]", blocks }],
      });
      return { channel, ts, thread: thread ?? ts };
    },
  };
}
