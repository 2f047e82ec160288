import type { Form } from "../../channel-api/card.ts";
import type { ClickAnswer, Inbox } from "../../channel-api/channel.ts";
import type { User } from "../../channel-api/user.ts";
import type { Log } from "../../runtime/log.ts";
import type { Language } from "../../text/language.ts";
import type { Events } from "../events.ts";
import type { SlackApi } from "./api.ts";
import { emitAppPost } from "./app-post.ts";
import { plainSections } from "./card.ts";
import type { Bot } from "./composer.ts";
import { explain } from "./errors.ts";
import type { SlackEvent } from "./event.ts";
import { homeView } from "./home.ts";
import { notification } from "./markup.ts";
import { modalOf, parseSubmission, type Submission } from "./modal.ts";
import { parseClick, parseCommand, parseHomeVisit, parseMessage, type SlackClick } from "./parse.ts";
import { slackIdOf } from "./place.ts";
import type { Profiles } from "./profiles.ts";
import { WORDING } from "./wording.ts";

interface Receiving {
  inbox: Inbox;
  events: Events | undefined;
  api: SlackApi;
  profiles: Profiles;
  bot: Bot;
  language: Language;
  log: Log;
}

type Ack = SlackEvent["ack"];

/** Slack waits three seconds. The last is left for the commit. */
const DECIDE_WITHIN_MS = 2_000;

/** Commits what a verified payload holds, then acknowledges it. After a throw it stays unacknowledged. */
export async function receive({ body, ack }: SlackEvent, receiving: Receiving): Promise<void> {
  const { inbox, events, api, profiles, bot, language, log } = receiving;
  const click = parseClick(body, profiles.knownName);
  if (click) return onClick(click, ack, receiving);
  const submission = parseSubmission(body, profiles.knownName);
  if (submission) return onSubmission(submission, ack, receiving);

  const message = parseMessage(body, bot, WORDING[language]) ?? parseCommand(body);
  if (message) await inbox.message(message);
  else if (events) await emitAppPost(body, { events, api, words: WORDING[language], log });
  await ack();
  const visitor = parseHomeVisit(body, profiles.knownName);
  if (visitor) await publishHome(visitor, receiving);
}

async function onClick(click: SlackClick, ack: Ack, receiving: Receiving): Promise<void> {
  const { approvalId, action, user } = click;
  const answer = await receiving.inbox.decide({ approvalId, action, user }, DECIDE_WITHIN_MS);
  try {
    await ack();
  } finally {
    await answerClick(click, answer, receiving);
  }
}

async function answerClick(click: SlackClick, answer: ClickAnswer, receiving: Receiving): Promise<void> {
  const opened = answer.form && (await openForm(click, answer.form, receiving));
  const notice = (answer.counted && !answer.partly) || opened ? undefined : answer.notice;
  if (click.fromHome) await publishHome(click.user, receiving, notice);
  else if (notice) await tellPrivately(click, notice, receiving);
}

async function onSubmission(submission: Submission, ack: Ack, receiving: Receiving): Promise<void> {
  const { click, fromHome, address, errorBlock } = submission;
  const { counted, kept, partly, notice } = await receiving.inbox.decide(click, DECIDE_WITHIN_MS);
  await ack(counted || kept ? undefined : { response_action: "errors", errors: { [errorBlock]: notice } });
  if (fromHome) await publishHome(click.user, receiving, partly ? notice : undefined);
  else if (partly) await tellPrivately({ user: click.user, address }, notice, receiving);
}

/** A trigger lasts three seconds, so this cannot go through the outbox. */
async function openForm(click: SlackClick, form: Form, { api, language, log }: Receiving): Promise<boolean> {
  try {
    const view = modalOf(form, click, language);
    await api.client.views.open({ trigger_id: click.triggerId ?? "", view });
    return true;
  } catch (error) {
    log.warn({ err: explain(error), user: click.user.id }, "Could not open a form");
    return false;
  }
}

async function publishHome(user: User, receiving: Receiving, notice?: string): Promise<void> {
  const { inbox, api, language, log } = receiving;
  try {
    const view = homeView(await inbox.waitingFor(user), notice, language);
    await api.client.views.publish({ user_id: slackIdOf(user) ?? "", view }).catch((error) => {
      throw explain(error);
    });
  } catch (err) {
    log.warn({ err, user: user.id }, "Could not publish the Home tab");
  }
}

async function tellPrivately(
  click: Pick<SlackClick, "user" | "address"> & { responseUrl?: string },
  notice: string,
  { api, log }: Receiving,
): Promise<void> {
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
