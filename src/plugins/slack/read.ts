import type { IncomingMessage, Reading, Target } from "../../channel-api/channel.ts";
import type { Part, Post } from "../../parts/part.ts";
import { notRead } from "../../parts/part.ts";
import { mapWords } from "../../parts/words.ts";
import type { Log } from "../../runtime/log.ts";
import { isOwn, type SlackApi, type SlackMessage } from "./api.ts";
import { withoutMention } from "./composer.ts";
import { describeFile } from "./download.ts";
import { explain, forPeople } from "./errors.ts";
import type { FileHandle } from "./file-part.ts";
import { authorOf, messageParts, partsBesideText } from "./message-parts.ts";
import { namerFor } from "./names.ts";
import { type Address, keyOf, type Origin, slackIdOf } from "./place.ts";
import type { Profiles } from "./profiles.ts";
import type { SlackWording } from "./wording.ts";

const MAX_POSTS = 500;
const MAX_STUBS = 20;
const PERMALINK = /\.slack\.com\/archives\/\w+\/p\d+/;

type Needs = { api: SlackApi; profiles: Profiles; words: SlackWording; log: Log };

type Message = Target & Pick<IncomingMessage, "text" | "parts">;

export async function read(message: Message, needs: Needs): Promise<Reading> {
  const askerId = slackIdOf(message.user);
  const [contact, own, posts] = await Promise.all([
    askerId ? needs.profiles.contactOf(askerId) : undefined,
    withLatePreviews(message, needs),
    saidEarlier(message, needs),
  ]);
  const user = { ...message.user, ...contact };
  const named = await namerFor([message.text, own, posts.toReversed()], needs.profiles);
  const describe = stubDescriber(needs);
  const complete = async (parts: Part[] = []): Promise<Part[]> => mapWords(await describe(parts), named);
  const parts = await complete(own);
  const earlier = await Promise.all(
    posts.map(async (post) => ({
      key: post.key,
      author: named(post.author),
      parts: await complete(post.parts),
    })),
  );
  // A command has only the words of its links. A model may want the addresses too.
  const links = ((message.origin as Origin).links ?? []).map(({ label, url }) => ({
    key: `link ${url}`,
    author: user.name,
    text: `${label} (${url})`,
  }));
  return {
    user,
    text: named(message.text),
    ...(parts.length > 0 && { parts }),
    earlier: [...earlier, ...links],
  };
}

/** Slack often adds a pasted permalink's preview only after it has sent the event. */
async function withLatePreviews({ text, parts = [], ...target }: Message, needs: Needs): Promise<Part[]> {
  const { ts } = target.origin as Origin;
  if (!ts || !PERMALINK.test(text) || parts.some(({ kind }) => kind === "quotation")) return parts;
  try {
    const messages = await needs.api.messagesIn(target.address as Address, {
      oldest: ts,
      latest: ts,
      inclusive: true,
    });
    const now = messages.find((message) => message.ts === ts);
    return now ? partsBesideText({ ...now }, needs.words) : parts;
  } catch (error) {
    needs.log.warn({ err: explain(error) }, "Could not look for a link's preview");
    return parts;
  }
}

/** The root, which says what the thread is about, and the newest replies before this message. */
async function saidEarlier(target: Target, { api, words, log }: Needs): Promise<Post[]> {
  const address = target.address as Address;
  const { ts } = target.origin as Origin;
  if (!ts || !address.threadTs || address.threadTs === ts) return [];
  const posts = new Map<string, Post>();
  const { thread } = words;
  const note = (key: string, problem: string): Post => ({
    key,
    author: "Slack",
    parts: [notRead(thread.label, problem)],
  });
  let shortfall: string | undefined;
  try {
    const bot = await api.identify();
    // What the bot said is in the conversation already. But only the root tells which message of a DM is meant.
    const counts = (message: SlackMessage): boolean =>
      (message.ts ?? "") < ts &&
      (!isOwn(message, bot) || (!!address.chat && message.ts === address.threadTs));
    for await (const { messages, more } of api.pagesOf(address, { latest: ts })) {
      for (const message of messages.filter(counts)) {
        const key = keyOf(address.channel, message.ts ?? "");
        const parts = messageParts(
          { ...message, text: withoutMention(message.text ?? "", bot.userId) },
          words,
        );
        if (parts.length > 0) posts.set(key, { key, author: authorOf(message), parts });
      }
      shortfall = more ? thread.partly(thread.endless) : undefined;
    }
  } catch (error) {
    log.warn({ err: explain(error) }, "Could not read the thread");
    shortfall = (posts.size > 0 ? thread.partly : thread.unread)(forPeople(error, words));
  }
  const said = [...posts.values()];
  const cut = said.length - MAX_POSTS;
  if (cut > 0) said.splice(1, cut, note("cut", thread.cut(cut, MAX_POSTS - 1)));
  return shortfall ? [...said, note("unread", shortfall)] : said;
}

/** Gives a Slack Connect file its name and type, by which it is read. Where that fails, its download says why. */
function stubDescriber(needs: Needs): (parts: Part[]) => Promise<Part[]> {
  let left = MAX_STUBS;
  const describe = (parts: Part[]): Promise<Part[]> =>
    Promise.all(
      parts.map(async (part) => {
        if (part.kind === "quotation") return { ...part, parts: await describe(part.parts) };
        const { id, url } = (("handle" in part && part.handle) || {}) as FileHandle;
        return id && !url && left-- > 0 ? describeFile(id, needs).catch(() => part) : part;
      }),
    );
  return describe;
}
