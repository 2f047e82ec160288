import { expect, test } from "vitest";
import { GROUP } from "../../support/dingtalk-stand-in.ts";
import { startChannel } from "./fixture.ts";

const options = { checkGroupMembers: true };

test("a group may be read by its members, for one call each, and a direct chat by its own person", async () => {
  const { channel, dingtalk, ask, spent } = await startChannel({ options });
  dingtalk.organisation.groups[GROUP].members = ["u100", "u200"];
  const readers = ({ address }) =>
    Promise.all(
      ["u100", "u200", "u200", "u300", "guest:x"].map((id) =>
        channel.directory.mayRead(`dingtalk:${id}`, address),
      ),
    );
  expect(await readers(await ask())).toEqual([true, true, true, false, false]);
  expect(await readers(await ask("u100", { group: null }))).toEqual([true, false, false, false, false]);
  expect(spent()).toBe(3);
});

test("without the permission nobody may, and the operator is told its name", async () => {
  const { channel, dingtalk, ask } = await startChannel({ options });
  dingtalk.deny("qyapi_chat_read");
  expect(await channel.directory.mayRead("dingtalk:u200", (await ask()).address)).toBe(false);
  expect(channel.health()).toMatchObject({ ready: true, detail: expect.stringContaining("qyapi_chat_read") });
});
