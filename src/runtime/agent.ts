import type { Socket } from "node:net";
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent, setGlobalDispatcher } from "undici";
import { proxyFor } from "./proxy.ts";
import { Unreached } from "./unreached.ts";

type Connector = buildConnector.connector;

/** Connections of its own, for undici's `fetch`. It obeys the proxy variables, and leaves deadlines to the caller. */
export function openAgent(onSocket?: (socket: Socket) => void): Dispatcher {
  return agentWith({ headersTimeout: 0, bodyTimeout: 0 }, onSocket);
}

export function replaceGlobalAgent(): void {
  setGlobalDispatcher(agentWith({}));
}

function agentWith(limits: Pool.Options, onSocket?: (socket: Socket) => void): Dispatcher {
  const direct = buildConnector({});
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(origin);
      const factory = (address: string | URL, { connect = direct }: { connect?: Connector }): Pool =>
        new Pool(address, { ...limits, connect: watched(connect, new URL(origin).host, proxy, onSocket) });
      // Most proxies open tunnels only to port 443, so plain HTTP is handed over as it is.
      return proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false, factory }) : factory(origin, {});
    },
  });
}

function watched(
  connect: Connector,
  host: string,
  proxy: string | undefined,
  onSocket?: (socket: Socket) => void,
): Connector {
  return (options, done) =>
    connect(options, (error, socket) => {
      if (!error) {
        onSocket?.(socket);
        return done(null, socket);
      }
      const { code, message } = error as NodeJS.ErrnoException;
      const reason = proxy
        ? `through the proxy ${new URL(proxy).host}: ${message || code}`
        : (code ?? message);
      done(new Unreached(host, reason), null);
    });
}
