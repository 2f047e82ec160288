import { createHash } from "node:crypto";
import { actionLinksIn, render, visible } from "./screen.ts";

export const CLIENT_ID = "dingdeskhand";
export const CLIENT_SECRET = "stand-in-client-secret";
export const CORP_ID = "dingcorp";
export const ROBOT_ID = "$:LWCP_v1:$robot";
export const GROUP = "cidOps/x==";
export const OTHER_GROUP = "cidSupport+y==";

export const TEMPLATES = {
  buttons: "1366a1eb-bc54-4859-ac88-517c56a9acb1.schema",
  plain: "589420e2-c1e2-46ef-a5ed-b8728e654da9.schema",
  ai: "382e4302-551d-4880-bf29-a30acfab2e71.schema",
  streaming: "02fcf2f4-5e02-4a85-b672-46d1f715543e.schema",
  /** An operator's own: `title`, `markdown`, and two buttons that show while `status` is `pending`. */
  own: "0a0a0a0a-0000-4000-8000-000000000001.schema",
  unpublished: "0a0a0a0a-0000-4000-8000-000000000002.schema",
};

export interface Button {
  label: string;
  /** A callback button's id. */
  id?: string;
  url?: string;
}

export interface SeenMessage {
  /** A group's conversation id, or the user whose chat with the robot it is. */
  to: string;
  via: "webhook" | "robot" | "card";
  title: string;
  /** What a reader sees: rendered Markdown, and on a card its title and tips as well. Mentions are apart. */
  text: string;
  /** The body as it was sent. */
  markdown: string;
  buttons: Button[];
  mentions: string[];
  spinning: boolean;
  outTrackId?: string;
  template?: string;
  params?: Record<string, string>;
  /** What a quote of it names: a card's `carrierId`, or the robot API's `processQueryKey`. */
  key?: string;
  /** What is inside the archive that the message carries, or else the file itself, with its `bytes`. */
  file?: { name: string; content: string; bytes?: Buffer };
  /** An uploaded image that its Markdown shows. */
  picture?: { bytes: Buffer };
}

export interface StoredCard {
  to: string;
  outTrackId: string;
  template: string;
  params: Record<string, string>;
  callbackType?: string;
  mentions: string[];
  guids: Set<string>;
  /** Streamed to, and not yet finalised. */
  streaming: boolean;
}

type Posted = Pick<SeenMessage, "to" | "via" | "title" | "markdown"> &
  Partial<Pick<SeenMessage, "buttons" | "mentions" | "file" | "key">> & { plain?: boolean };

export const carrierIdOf = (outTrackId: string) => createHash("sha256").update(outTrackId).digest("base64");

export const streams = ({ template }: StoredCard) => [TEMPLATES.ai, TEMPLATES.streaming].includes(template);

function buttonsOf({ template, params }: StoredCard): Button[] {
  if (template === TEMPLATES.own) {
    if (params.status !== "pending") return [];
    return [
      { label: "Approve", id: "approve" },
      { label: "Deny", id: "deny" },
    ];
  }
  if (template === TEMPLATES.plain) return [];
  const { msgButtons = [] } = JSON.parse(params.sys_full_json_obj || "{}");
  return msgButtons.map(({ text, id, url, request }: any) => ({
    label: text,
    ...(request ? { id } : { url }),
  }));
}

function viewCard(card: StoredCard): SeenMessage {
  const { to, outTrackId, template, params, mentions } = card;
  const title = (streams(card) ? params.msgTitle : params.title) ?? "";
  const body = streams(card) ? [params.msgContent, params.staticMsgContent] : [params.markdown];
  const markdown = body.filter(Boolean).join("\n\n");
  const tips = template === TEMPLATES.buttons ? params.tips : "";
  return {
    ...{ to, outTrackId, template, title, markdown, mentions, via: "card", params: { ...params } },
    text: [title, visible(markdown), tips].filter(Boolean).join("\n"),
    key: carrierIdOf(outTrackId),
    buttons: buttonsOf(card),
    spinning: streams(card) && (card.streaming || !["3", "5"].includes(params.flowStatus ?? "")),
  };
}

/** A test may change any of it. Both flags are true unless set. */
type Member = { name: string; roles: string[]; email?: string; inScope?: boolean; active?: boolean };

const member = (name: string, ...roles: string[]): Member => ({ name, roles });

/** The people, the groups, and everything that the robot has shown them. */
export class Organisation {
  users: Record<string, Member> = {
    u100: member("陈梅"),
    u200: member("林涛", "Approver"),
    u300: member("王芳"),
  };
  /** Everyone is in a group, unless it lists its `members`. */
  groups: Record<string, { title: string; members?: string[]; disbanded?: boolean }> = {
    [GROUP]: { title: "运维群" },
    [OTHER_GROUP]: { title: "客服群" },
  };
  cards = new Map<string, StoredCard>();
  /** Uploaded images, by media id. */
  images = new Map<string, Buffer>();
  violations: string[] = [];
  pings: string[] = [];
  actionLinks: string[] = [];
  /** Images, which a client fetches unasked. */
  unfurls: string[] = [];
  readonly shown: (() => SeenMessage)[] = [];
  /** Called when the robot shows or redraws something in a chat. */
  onShown?: (to: string) => void;

  messages = () => this.shown.map((view) => view());

  post({ plain, ...posted }: Posted) {
    const words = (posted.mentions ?? []).reduce(
      (rest, id) => rest.replace(`\n\n@${id}`, ""),
      posted.markdown,
    );
    const text = plain ? words : visible(words);
    const bytes = plain ? undefined : this.images.get(render(words).images[0] ?? "");
    const seen = {
      buttons: [],
      mentions: [],
      spinning: false,
      ...posted,
      text,
      ...(bytes && { picture: { bytes } }),
    };
    this.inspect(seen, plain);
    this.shown.push(() => seen);
  }

  deliver(card: StoredCard) {
    this.cards.set(card.outTrackId, card);
    this.shown.push(() => viewCard(card));
    this.inspect(viewCard(card));
  }

  redraw(card: StoredCard, params: Record<string, string>, byKey: boolean) {
    card.params = { ...(byKey && card.params), ...params };
    this.inspect(viewCard(card));
  }

  private inspect({ to, markdown, title, mentions }: SeenMessage, plain = false) {
    this.onShown?.(to);
    this.actionLinks.push(...actionLinksIn(markdown, plain), ...actionLinksIn(title, true));
    const rendered = render(plain ? "" : markdown);
    this.pings.push(...rendered.mentions, ...mentions.filter((id) => /^@?all$/i.test(id)));
    this.unfurls.push(...rendered.images.filter((source) => !this.images.has(source)));
  }
}
