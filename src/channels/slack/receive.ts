import type { ReceiverEvent } from "@slack/bolt";
import type { Inbox } from "../../core/channel.ts";
import type { Log } from "../../core/log.ts";
import type { SlackApi } from "./api.ts";
import { plainSections } from "./card.ts";
import type { Directory } from "./directory.ts";
import { notification } from "./markup.ts";
import { parseClick, parseCommand, parseMessage, type SlackClick } from "./parse.ts";
import { slackIdOf } from "./place.ts";

interface Receiving {
  inbox: Inbox;
  api: SlackApi;
  directory: Directory;
  botId: string | undefined;
  log: Log;
}

/** Commits what a verified payload holds, then acknowledges it. After a throw it stays unacknowledged. */
export async function receive({ body, ack }: ReceiverEvent, receiving: Receiving): Promise<void> {
  const { inbox, api, directory, botId, log } = receiving;
  const click = parseClick(body, directory.knownName);
  if (!click) {
    const message = parseMessage(body, botId) ?? parseCommand(body);
    if (message) await inbox.message(message);
    return ack();
  }
  const answer = await inbox.decide({ approvalId: click.approvalId, action: click.action, user: click.user });
  try {
    await ack();
  } finally {
    if (!answer.counted) await tellPrivately(api, click, answer.notice, log);
  }
}

async function tellPrivately(api: SlackApi, click: SlackClick, notice: string, log: Log): Promise<void> {
  const message = { text: notification(notice), blocks: plainSections(notice) };
  const { address, responseUrl } = click;
  const user = slackIdOf(click.user);
  try {
    if (address && user) {
      const { channel, threadTs } = address;
      await api.client.chat.postEphemeral({ channel, thread_ts: threadTs, user, ...message });
      return;
    }
  } catch (err) {
    log.debug({ err }, "Answering a click by its response URL instead");
  }
  const told = responseUrl && (await api.respond(responseUrl, message).catch(() => false));
  if (!told) log.warn({ user: click.user.id }, "Could not say why a click did not count");
}
