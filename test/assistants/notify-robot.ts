import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const TOKEN = "stand-in-robot-token";
const SECRET = "SEC-stand-in-robot-secret";

/** A DingTalk group robot on loopback. It checks the token and signature, and shows each `msgUuid` once. */
export async function startRobot() {
  const shown: any[] = [];
  /** Each takes the place of one answer. `accept` shows the message. */
  const faults: ((response: ServerResponse, accept: () => void) => unknown)[] = [];
  const server = createServer(async (request, response) => {
    const body: any = await json(request);
    const query = Object.fromEntries(new URL(request.url!, "http://127.0.0.1").searchParams);
    const sign = createHmac("sha256", SECRET).update(`${query.timestamp}\n${SECRET}`).digest("base64");
    const answer = (errcode: number) => response.end(JSON.stringify({ errcode }));
    const accept = () =>
      void (shown.some(({ msgUuid }) => msgUuid && msgUuid === body.msgUuid) || shown.push(body));
    if (query.access_token !== TOKEN) return answer(400101);
    if (query.sign !== sign || Math.abs(Date.now() - Number(query.timestamp)) > 3_600_000)
      return answer(310000);
    if (body.msgtype !== "markdown" || !body.markdown.title || !body.markdown.text) return answer(400105);
    const fault = faults.shift();
    if (fault) return fault(response, accept);
    accept();
    return answer(0);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const webhook = `http://127.0.0.1:${(server.address() as AddressInfo).port}/robot/send?access_token=${TOKEN}`;
  return { group: { webhook, secret: SECRET }, shown, faults, stop };
}
