import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { cardApi } from "./dingtalk/cards.ts";
import { contactsApi } from "./dingtalk/contacts.ts";
import { fileStorage, STORAGE_PATH } from "./dingtalk/files.ts";
import { type Endpoint, type Fault, type HostState, host, type Permission } from "./dingtalk/hosts.ts";
import { CLIENT_ID, CLIENT_SECRET, Organisation } from "./dingtalk/organisation.ts";
import { people } from "./dingtalk/people.ts";
import { filled, must, Refusal } from "./dingtalk/refusal.ts";
import { robotApi, type Webhook } from "./dingtalk/robot.ts";
import { serveStream } from "./dingtalk/stream.ts";

export { CORP_ID, GROUP, OTHER_GROUP, type SeenMessage, TEMPLATES } from "./dingtalk/organisation.ts";
export { senderIdOf } from "./dingtalk/people.ts";

type Repeat = { times?: number; after?: number };

const newToken = () => `stand-in-token-${randomUUID()}`;
const defaultRules = () => ({ streamLimit: 3072, messageQuotaSpent: false, secret: CLIENT_SECRET });

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

function faultsOf(state: HostState, rules: ReturnType<typeof defaultRules>, dropSockets: () => void) {
  const add = (endpoint: Fault["endpoint"], effect: Fault["effect"], { times = 1, after = 0 }: Repeat = {}) =>
    void state.faults.push({ endpoint, effect, times, after });
  return {
    /** The call takes effect, and then its connection is cut. */
    loseResponse: (endpoint: Endpoint, repeat?: Repeat) => add(endpoint, "lose", repeat),
    /** The per-second limit. */
    throttle: (endpoint: Endpoint, repeat?: Repeat) => add(endpoint, "throttle", repeat),
    /** Refuses with a `code`, or on the OAPI host an `errcode`. */
    fail: (endpoint: Endpoint, code: string | number, repeat?: Repeat) => add(endpoint, { code }, repeat),
    /** Something in the way answers instead. */
    intercept: (endpoint: Endpoint, status: number, body: string, repeat?: Repeat) =>
      add(endpoint, { status, body }, repeat),
    /** Calls with a token come from an address that is not on the allow list. Stream and webhooks still work. */
    unlist: (address: string) => void Object.assign(state, { unlisted: address }),
    /** Both hosts answer 503 in HTML, and the sockets drop. */
    goDown({ keepSockets = false } = {}) {
      state.faults.unshift({ endpoint: "*", effect: "down", times: Infinity, after: 0 });
      if (!keepSockets) dropSockets();
    },
    /** The secret in `env` stops working. */
    refuseKeys: () => void Object.assign(rules, { secret: "another" }),
    deny(...permissions: Permission[]) {
      for (const permission of permissions) state.denied.add(permission);
    },
    /** `api` refuses billed calls. `messages` delivers messages without their text. */
    spendQuota(kind: "api" | "messages" = "api") {
      if (kind === "api") state.quotaSpent = true;
      else rules.messageQuotaSpent = true;
    },
    limitStreams: (streamLimit: number) => void Object.assign(rules, { streamLimit }),
    /** Clears every fault above. */
    recover() {
      Object.assign(state, { faults: [], denied: new Set(), quotaSpent: false, unlisted: undefined });
      Object.assign(rules, defaultRules());
    },
    expireToken: () => void state.tokens.push(newToken()),
  };
}

/**
 * A strict DingTalk on loopback, with the members u100, u200 (who has the role Approver) and u300, and two
 * groups. A test should end by finding `violations`, `pings` and `actionLinks` empty.
 */
export async function startDingTalk({ ackWithinMs = 10_000, spread = false } = {}) {
  const organisation = new Organisation();
  const { violations, pings, actionLinks, unfurls } = organisation;
  const [api, oapi] = [await listen(), await listen()];
  const stream = serveStream(api.server, violations, ackWithinMs, spread);
  const webhooks = new Map<string, Webhook>();
  const rules = defaultRules();
  const lateClicks: number[] = [];
  const storage = fileStorage(`http://${api.address}`, violations);

  function checkKeys(id: unknown, secret: unknown, status: number) {
    must(filled(id) && filled(secret), "both keys are required");
    if (id !== CLIENT_ID || secret !== rules.secret)
      throw Object.assign(new Refusal("invalidClientIdOrSecret"), { status });
  }

  const state: HostState = {
    ...{ violations, calls: [], faults: [], tokens: [newToken()], denied: new Set(), quotaSpent: false },
    handlers: {
      ...robotApi(organisation, webhooks),
      ...contactsApi(organisation),
      ...cardApi(organisation, rules),
      downloadFile: storage.downloadFile,
      token({ appKey, appSecret }) {
        checkKeys(appKey, appSecret, 400);
        return { accessToken: state.tokens.at(-1), expireIn: 7200 };
      },
      gateway({ clientId, clientSecret, subscriptions }) {
        checkKeys(clientId, clientSecret, 401);
        must(subscriptions?.length > 0, "subscriptions are missing");
        const topics = subscriptions.filter((it: any) => it.type === "CALLBACK").map((it: any) => it.topic);
        return { endpoint: `ws://${api.address}/connect`, ticket: stream.issueTicket(topics) };
      },
    },
  };
  api.server.on("request", (request, response) =>
    (request.url!.startsWith(STORAGE_PATH) ? storage.serve : host("api", state))(request, response),
  );
  oapi.server.on("request", host("oapi", state));

  function webhookFor(to: string, expiresAt: number) {
    const session = `stand-in-session-${randomUUID()}`;
    webhooks.set(session, { to, expiresAt });
    return `http://${oapi.address}/robot/sendBySession?session=${session}`;
  }

  return {
    env: {
      DINGTALK_CLIENT_ID: CLIENT_ID,
      DINGTALK_CLIENT_SECRET: CLIENT_SECRET,
      DINGTALK_API_URL: `http://${api.address}`,
      DINGTALK_OAPI_URL: `http://${oapi.address}`,
    },
    ...{ organisation, violations, pings, actionLinks, unfurls },
    /** How long each click took that was answered after its two seconds. A busy machine can cause one. */
    lateClicks,
    ...people({ organisation, stream, rules, lateClicks, webhookFor, codeFor: storage.codeFor }),
    /** Stores a file, and gives the `downloadCode` for a payload that is written by hand. */
    codeFor: storage.codeFor,
    fetchedFiles: storage.fetched,
    expireDownloadCodes: storage.expireCodes,
    /** The robot's messages and cards as they now stand, oldest first: all, a group's, or one user's chat. */
    messages: (to?: string) => organisation.messages().filter((seen) => !to || seen.to === to),
    calls: state.calls,
    callsTo: (endpoint: Endpoint) => state.calls.filter((call) => call.endpoint === endpoint),
    /** The calls that spend the month's API quota. Webhook replies are in `callsTo("webhook")`. */
    billedCalls: () => state.calls.filter((call) => call.billed),
    ...faultsOf(state, rules, stream.drop),
    /** Ends every webhook given out so far, whatever expiry its message stated. */
    expireWebhooks() {
      for (const webhook of webhooks.values()) webhook.expiresAt = 0;
    },
    /** The sockets that frames can go to. */
    openSockets: stream.count,
    /** How many sockets were ever opened. */
    connections: stream.connections,
    dropSocket: stream.drop,
    /** The open sockets stay open, but carry nothing and answer no ping. */
    silenceSocket: stream.silence,
    /** Delivery to the open sockets stops at once, and they close ten seconds later. */
    sendDisconnect: stream.disconnect,
    /** Sends any frame, as in `push("SYSTEM", "ping", { opaque: "x" })`, and resolves to its ack. */
    push: stream.push,
    sendRaw: stream.sendRaw,
    async stop() {
      const closed = [api, oapi].map(({ server }) => once(server.close(), "close"));
      for (const { server } of [api, oapi]) server.removeAllListeners("upgrade").closeAllConnections();
      stream.drop();
      await Promise.all(closed);
    },
  };
}

export type DingTalk = Awaited<ReturnType<typeof startDingTalk>>;
