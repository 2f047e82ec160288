import type { Channel } from "../channel-api/channel.ts";
import type { Config } from "../config/load.ts";
import { channelOf } from "../gate/people.ts";
import { clientNamed } from "../http/clients.ts";
import { error, type Finding, failure, off, ok, warning } from "../runtime/findings.ts";
import { destinationOf } from "../store/destination.ts";
import { eachTrigger, roomOf } from "../triggers/config.ts";

/** The conversations that the config tells the bot, or a plugin, to post to. */
export function checkTargets(
  { schedules, triggers, mcp, plugins, clients, people }: Config,
  channels: readonly Channel[],
  postsTo: Record<string, string>,
): Promise<Finding[]> {
  const check = async (label: string, room: string): Promise<Finding> => {
    const [subject, platform] = [`${label} posts to ${room}`, channelOf(room)];
    const channel = channels.find(({ name }) => name === platform);
    if (!channel)
      return error(
        `${subject}, but ${platform} is not set up.`,
        "Set its keys in .env, or correct the name.",
      );
    const example = plugins.find(({ plugin }) => plugin.name === platform)?.plugin.rooms?.example;
    return checkRoom(channel, subject, room, example).catch((thrown) => failure(thrown, subject));
  };
  // Only the bot's own runs can open a conversation in the console.
  const readers = [
    ...Object.keys(clients).map((name) => clientNamed(name).id),
    ...Object.values(people).flat(),
  ];
  const checkOwn = async (label: string, room: string): Promise<Finding> => {
    if (!destinationOf(undefined, room, "")) return check(label, room);
    const subject = `${label} posts to the console of ${room}`;
    return readers.includes(room)
      ? ok(`${subject}.`)
      : warning(`${subject}, who cannot sign in.`, "Correct the name, or add it under `clients`.");
  };
  return Promise.all([
    ...schedules.map(({ to }, index) => checkOwn(`Schedule ${index + 1}`, to)),
    ...eachTrigger(triggers).map((each) => checkOwn(`Trigger ${each.name}`, roomOf(each))),
    ...Object.entries(postsTo).map(([setting, room]) => check(setting, room)),
    ...(mcp.approvalsIn ? [check("mcp.approvalsIn", mcp.approvalsIn)] : []),
  ]);
}

async function checkRoom(
  { name, directory }: Channel,
  subject: string,
  room: string,
  example: string | undefined,
): Promise<Finding> {
  if (!directory)
    return error(
      `${subject}, but ${name} can only answer.`,
      "Give that channel a directory, or name another.",
    );
  const place = directory.placeIn(room, "");
  if (!place) {
    const remedy = `Name a channel, group or person by id${example ? `, such as ${example}` : ""}.`;
    return error(`${subject}, which is no id.`, remedy);
  }
  if (directory.directTo(room, "") && directory.roomOf(place.address).direct) {
    const { standing } = await directory.profileOf(room, true);
    if (standing === "deactivated") return error(`${subject}, who has left.`, "Name someone else.");
  } else if (directory.probe) await directory.probe(room);
  else return off(`${subject}, which only a message can test.`, "See that the bot is in that group.");
  return ok(`${subject}.`);
}
