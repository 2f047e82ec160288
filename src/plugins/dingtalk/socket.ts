import { type Connection, type ConnectionOptions, keepConnected } from "../../channel-api/keep-connected.ts";
import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { nodeAgentFor } from "../../runtime/proxy.ts";
import { type DingTalkApi, objectIn } from "./api.ts";
import { Socket, type SocketOptions } from "./web-socket.ts";

export interface Callback {
  topic: string;
  data: JsonObject | null;
  ack(response: JsonObject | null, code?: 200 | 404): void;
}

/** Receives in Stream mode. */
export function connectStream(
  api: Pick<DingTalkApi, "socketUrl">,
  onCallback: (callback: Callback) => void,
  options: ConnectionOptions & SocketOptions,
): Connection {
  function onFrame(text: string, socket: Socket): void {
    const frame = objectIn(text);
    if (!frame || !isJsonObject(frame.headers)) {
      options.log.warn({}, "Ignored a DingTalk frame that could not be read");
      return;
    }
    const { topic, messageId } = frame.headers;
    const data = objectIn(frame.data);
    const answer = (body: JsonObject, code = 200): void => {
      const headers = { messageId, contentType: "application/json" };
      const message = code === 200 ? "OK" : "Unknown topic";
      socket.send({ code, message, headers, data: JSON.stringify(body) });
    };
    if (frame.type === "CALLBACK") {
      onCallback({ topic: String(topic), data, ack: (response, code) => answer({ response }, code) });
    } else if (frame.type === "EVENT") answer({ status: "SUCCESS" });
    else if (topic === "ping") answer(data ?? {});
    else if (topic === "disconnect") socket.retire();
  }

  async function open(): Promise<Socket> {
    const url = await api.socketUrl();
    return new Socket(url, await nodeAgentFor(url), onFrame, options);
  }

  return keepConnected("DingTalk", open, options);
}
