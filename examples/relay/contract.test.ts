import { channelContract, type Shown } from "deskhand/testing";
import { createRelay } from "./channel.ts";
import { listen, startChatServer } from "./chat-server.ts";

async function startRelay() {
  const chat = await startChatServer();
  const create = () => createRelay(chat.options, { error() {} }, 50);
  const { channel, receive } = create();
  const bot = await listen(receive);
  chat.state.botUrl = bot.url;
  return {
    channel,
    create: () => create().channel,
    ids: { mei: "relay:mei", omar: "relay:omar" },
    say: chat.say,
    click: chat.click,
    attach: chat.attach,
    submitForm: chat.submitForm,
    shown: () =>
      chat.posts().map(({ to, buttons = [], text, file }) => {
        const bytes = Buffer.from(file?.base64 ?? "", "base64");
        return {
          to: ("room" in to ? to.room : to.user) as Shown["to"],
          text,
          buttons,
          file: file && { name: file.name, content: bytes.toString(), bytes },
        };
      }),
    loseAnswer() {
      chat.state.losesAnswer = true;
    },
    forbidFiles() {
      chat.state.forbidsFiles = true;
      return "files:write";
    },
    goDown() {
      chat.state.down = true;
      return "url";
    },
    recover() {
      chat.state.down = false;
    },
    stop() {
      bot.close();
      chat.close();
    },
  };
}

channelContract("Relay", startRelay, {
  without: ["previews", "splitting", "sockets"],
  also: ["attachments", "workbooks", "choices", "forms", "links"],
});
