// The only file that knows Bolt, whose version is pinned. test/channels/slack/bolt.test.ts says what an upgrade may break.
import type { Socket } from "node:net";
import { App, ExpressReceiver, type Receiver, SocketModeReceiver } from "@slack/bolt";
import type { WebClientOptions } from "@slack/web-api";
import type { Router } from "express";
import type { KeptSocket } from "../../channel-api/keep-connected.ts";
import { openAgent } from "../../runtime/agent.ts";
import { AppError } from "../../runtime/errors.ts";
import type { Log } from "../../runtime/log.ts";
import { explain } from "./errors.ts";
import { EVENTS_PATH, type OnEvent, type SlackEvent } from "./event.ts";
import { sdkLogger } from "./logger.ts";

interface SocketOptions {
  appToken: string;
  clientOptions: WebClientOptions;
  pingTimeoutMs: number;
  requestTimeoutMs: number;
  log: Log;
}

/** Bolt's own dispatch acknowledges an event before any listener runs, so it is replaced whole. */
function attach(receiver: Receiver, onEvent: OnEvent, log: Log): void {
  class CommittingApp extends App {
    override processEvent(event: SlackEvent): Promise<void> {
      return onEvent(event);
    }
  }
  new CommittingApp({ receiver, logger: sdkLogger(log), deferInitialization: true, convoStore: false });
}

/** Serves signed events, commands and clicks. It reads the raw body, so no parser may run before it. */
export function httpRouter(signingSecret: string, onEvent: OnEvent, log: Log): Router {
  const receiver = new ExpressReceiver({
    signingSecret,
    endpoints: EVENTS_PATH,
    logger: sdkLogger(log),
    // Bolt's own would answer 404 for an event that is still being stored.
    unhandledRequestHandler: () => log.warn({}, "A Slack event has missed its three seconds"),
    async processEventErrorHandler({ error, response }) {
      log.error({ err: error }, "A Slack event was not acknowledged");
      if (!response.headersSent) response.writeHead(503).end();
      return true;
    },
  });
  attach(receiver, onEvent, log);
  return receiver.router;
}

/** One socket, without the SDK's reconnecting, which ends in an unhandled rejection when Slack is down. */
export function openSocket(onEvent: OnEvent, options: SocketOptions): KeptSocket {
  const { appToken, clientOptions, pingTimeoutMs, requestTimeoutMs, log } = options;
  // The SDK's own agent knows no proxy. With another, it cannot end a socket whose peer has stalled.
  let connection: Socket | undefined;
  const dispatcher = openAgent((made) => {
    connection = made;
  });
  const receiver = new SocketModeReceiver({
    appToken,
    dispatcher,
    logger: sdkLogger(log),
    autoReconnectEnabled: false,
    clientPingTimeout: pingTimeoutMs,
    installerOptions: { clientOptions: { ...clientOptions, fetch } },
    async processEventErrorHandler({ error }) {
      log.error({ err: error }, "A Slack event was not acknowledged");
      return false;
    },
  });
  attach(receiver, onEvent, log);
  const { client } = receiver;
  const closed = new Promise<void>((resolve) => client.once("disconnected", resolve));
  void closed.then(() => {
    connection?.destroy();
    return dispatcher.destroy();
  });
  const outlived = Promise.race([closed, warningOn(client)]);
  const impatience = setTimeout(() => void client.disconnect(), requestTimeoutMs);
  const opened = client
    .start()
    .then(
      () => {
        socket.receiving = true;
      },
      (error) => Promise.reject(error ? explain(error, "app") : notOpened()),
    )
    .finally(() => clearTimeout(impatience));
  const socket = { opened, outlived, closed, receiving: false, close: () => client.disconnect() };
  return socket;
}

/**
 * Slack warns some seconds before it closes a socket. The SDK would hang up at once, and commands and
 * clicks in the gap would fail, so the warning is kept from it while the next socket opens.
 */
function warningOn(client: SocketModeReceiver["client"]): Promise<void> {
  const listeners = client.listeners("ws_message");
  return new Promise((warned) => {
    client.removeAllListeners("ws_message").on("ws_message", (frame: unknown, ...rest: unknown[]) => {
      if (isWarning(frame)) warned();
      else for (const listener of listeners) listener(frame, ...rest);
    });
  });
}

function isWarning(frame: unknown): boolean {
  try {
    const { type, reason } = JSON.parse(String(frame));
    return type === "disconnect" && reason === "warning";
  } catch {
    return false;
  }
}

function notOpened(): AppError {
  const remedy = "Check that Socket Mode is on, and that the network lets WebSockets through.";
  return new AppError("slack_socket", `Slack's socket did not open. ${remedy}`, { retryable: true });
}
