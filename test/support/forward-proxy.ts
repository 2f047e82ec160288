import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { onTestFinished } from "vitest";
import { useProxies } from "../../src/runtime/proxy.ts";

const LOGIN = "bot:pr0xy-passw0rd";

/** The same address under a name that only the proxy knows. */
export const behindProxy = (address: string) => address.replaceAll("127.0.0.1", "inside.test");

export function forgetProxiesAfterwards() {
  const usual = getGlobalDispatcher();
  onTestFinished(async () => {
    await useProxies({});
    setGlobalDispatcher(usual);
  });
}

/** An HTTP proxy that wants a password and leads only to `inside.test`, which is this machine. */
export async function startForwardProxy() {
  const seen: string[] = [];
  const sockets = new Set<Socket>();
  const portFor = ({ method, url = "", headers }: IncomingMessage) => {
    seen.push(`${headers.upgrade ?? method} ${url}`);
    const { hostname, port } = new URL(url.includes("://") ? url : `http://${url}`);
    const known = headers["proxy-authorization"] === `Basic ${btoa(LOGIN)}`;
    return known && hostname === "inside.test" ? Number(port) : undefined;
  };
  const pathOf = (url = "") => url.replace(/^\w+:\/\/[^/]+/, "");
  const tunnel = (incoming: IncomingMessage, client: Socket, greet: (server: Socket) => void) => {
    const port = portFor(incoming);
    if (!port) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const server = connect(port, "127.0.0.1", () => {
      greet(server);
      client.pipe(server).pipe(client);
    });
    server.on("error", () => client.destroy());
    client.on("error", () => {}).on("close", () => server.destroy());
  };

  const proxy = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    const port = portFor(incoming);
    if (!port) return void response.writeHead(403).end();
    const onward = request(
      { host: "127.0.0.1", port, method, path: pathOf(url), headers },
      async (answer) => {
        const { "content-length": _, ...kept } = answer.headers;
        response.writeHead(answer.statusCode!, kept).flushHeaders();
        // A platform names its socket in an answer.
        if (/json/.test(kept["content-type"] ?? "")) response.end(behindProxy(await text(answer)));
        else answer.pipe(response);
      },
    );
    incoming.pipe(onward).on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
  })
    .on("connection", (socket) => sockets.add(socket))
    .on("connect", (incoming, client: Socket) =>
      tunnel(incoming, client, () => client.write("HTTP/1.1 200 OK\r\n\r\n")),
    )
    .on("upgrade", (incoming, client: Socket) => {
      const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
      const head = `GET ${pathOf(incoming.url)} HTTP/1.1\r\n${headers.join("")}\r\n`;
      tunnel(incoming, client, (server) => server.write(head));
    })
    .listen(0, "127.0.0.1");
  await once(proxy, "listening");
  forgetProxiesAfterwards();
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `http://${LOGIN}@127.0.0.1:${(proxy.address() as AddressInfo).port}`, seen };
}
