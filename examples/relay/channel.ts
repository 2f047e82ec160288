import type { IncomingMessage, ServerResponse } from "node:http";
import type { Channel, Content, Health, Inbox, Log } from "deskhand";
import { call, download, type RelayOptions } from "./client.ts";
import type { Post } from "./protocol.ts";
import { answer } from "./receive.ts";

interface Relay {
  channel: Channel;
  receive(request: IncomingMessage, response: ServerResponse): Promise<void>;
  probe(): Promise<void>;
}

export function createRelay(options: RelayOptions, log: Pick<Log, "error">, probeEveryMs = 5000): Relay {
  const probe = (): Promise<void> => call(options, "GET", "/health");
  let inbox: Inbox | undefined;
  let health: Health = { ready: false, detail: "Connecting to Relay." };
  let timer: NodeJS.Timeout | undefined;

  async function watch(): Promise<void> {
    health = await probe().then(
      () => ({ ready: true }),
      (error: Error) => ({ ready: false, detail: error.message }),
    );
  }

  const channel: Channel = {
    name: "relay",
    forgetsAfterMs: 30 * 60_000,
    start(given) {
      inbox = given;
      timer ??= setInterval(watch, probeEveryMs);
      void watch();
    },
    async stop() {
      clearInterval(timer);
      inbox = timer = undefined;
    },
    health: () => (inbox ? health : { ready: false, detail: "Relay is not running." }),
    download: ({ id }, within) => download(options, String(id), within),
    async send({ id, address, user, way, content }) {
      const to = way === "private" ? { user: user.id.slice("relay:".length) } : (address as Post["to"]);
      const post: Post = { to, ...draw(content), ...(way === "plain" && { markdown: false }) };
      // The delivery's id is the post's, so a retry shows nothing twice.
      const [method, ref] = content.kind === "redraw" ? ["PUT", content.ref] : ["POST", { id }];
      await call(options, method, `/messages/${encodeURIComponent(String(ref.id))}`, post);
      return { ref };
    },
  };

  async function receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    let [status, body]: [number, object] = [503, { error: "Send it again later." }];
    try {
      if (inbox) [status, body] = await answer(request, options.token, inbox);
    } catch (err) {
      log.error({ err }, "A Relay event was not acknowledged");
    }
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  return { channel, receive, probe };
}

function draw(content: Content): Omit<Post, "to"> {
  if (content.kind === "reply") return { text: content.markdown, markdown: true };
  if (content.kind === "file") {
    const { name, content: text, binary } = content.file;
    const base64 = binary?.base64 ?? Buffer.from(text).toString("base64");
    return { text: "", file: { name: binary?.name ?? name, base64 } };
  }
  const { approvalId, title, summary, args, facts, link, status, buttons } = content.card;
  // Indented, so that a value of several lines cannot pass for further arguments.
  const lines = [...args, ...facts].map(({ label, value }) =>
    `${label}: ${value}`.replaceAll("\n", "\n    "),
  );
  return {
    text: [title, summary, ...lines, ...(link ? [`${link.label}: ${link.url}`] : []), status].join("\n"),
    buttons: buttons.map(({ label, action }) => ({ label, action, card: approvalId })),
  };
}
