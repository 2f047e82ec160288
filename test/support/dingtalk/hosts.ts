import type { IncomingMessage, RequestListener } from "node:http";
import { buffer } from "node:stream/consumers";
import { must, Refusal, serialised } from "./refusal.ts";

export type Permission =
  | "qyapi_base"
  | "qyapi_robot_sendmsg"
  | "Card.Instance.Write"
  | "Card.Streaming.Write"
  | "qyapi_chat_read"
  | "qyapi_get_member"
  | "qyapi_get_department_list"
  | "qyapi_get_department_member";

interface Route {
  host: "api" | "oapi";
  request: string;
  /** A route with none needs no token either. */
  permission?: Permission;
  billed?: boolean;
}

const billed = (request: string, permission: Permission): Route => ({
  host: "api",
  request,
  permission,
  billed: true,
});

const ROUTES = {
  token: { host: "api", request: "POST /v1.0/oauth2/accessToken" },
  gateway: { host: "api", request: "POST /v1.0/gateway/connections/open" },
  sendToGroup: billed("POST /v1.0/robot/groupMessages/send", "qyapi_robot_sendmsg"),
  sendToUsers: billed("POST /v1.0/robot/oToMessages/batchSend", "qyapi_robot_sendmsg"),
  createCard: billed("POST /v1.0/card/instances/createAndDeliver", "Card.Instance.Write"),
  updateCard: billed("PUT /v1.0/card/instances", "Card.Instance.Write"),
  streamCard: billed("PUT /v1.0/card/streaming", "Card.Streaming.Write"),
  downloadFile: billed("POST /v1.0/robot/messageFiles/download", "qyapi_robot_sendmsg"),
  // The request and the answer are the SDK's. The permission is a guess, which the bot must not rely on.
  checkMember: billed("POST /v1.0/im/innerGroups/members/check", "qyapi_chat_read"),
  webhook: { host: "oapi", request: "POST /robot/sendBySession" },
  upload: { host: "oapi", request: "POST /media/upload", permission: "qyapi_base" },
  getUser: { host: "oapi", request: "POST /topapi/v2/user/get", permission: "qyapi_get_member" },
  listRoles: { host: "oapi", request: "POST /topapi/role/list", permission: "qyapi_get_department_list" },
  listHolders: {
    host: "oapi",
    request: "POST /topapi/role/simplelist",
    permission: "qyapi_get_department_member",
  },
} satisfies Record<string, Route>;

export type Endpoint = keyof typeof ROUTES;

export interface Call {
  endpoint: Endpoint;
  body: any;
  billed: boolean;
  /** The code that it was refused with. */
  error?: string | number;
}

export interface Fault {
  endpoint: Endpoint | "*";
  effect: "lose" | "down" | "throttle" | { code: string | number } | { status: number; body: string };
  times: number;
  after: number;
}

export interface HostState {
  handlers: Record<Endpoint, (body: any, query: URLSearchParams) => object>;
  violations: string[];
  calls: Call[];
  faults: Fault[];
  /** The last is the one that works. */
  tokens: string[];
  denied: Set<Permission>;
  quotaSpent: boolean;
  /** The caller's address, if it is not on the app's allow list. */
  unlisted?: string;
}

function takeFault({ faults }: HostState, endpoint: Endpoint) {
  const fault = faults.find((fault) => fault.times > 0 && [endpoint, "*"].includes(fault.endpoint));
  if (!fault || fault.after-- > 0) return undefined;
  fault.times--;
  return fault.effect;
}

function authorise(state: HostState, route: Route, request: IncomingMessage, query: URLSearchParams) {
  if (!route.permission) return;
  const api = route.host === "api";
  const token = api ? request.headers["x-acs-dingtalk-access-token"] : query.get("access_token");
  must(state.tokens.includes(token as string), "no token was sent", api ? "InvalidAuthentication" : 40014);
  if (token !== state.tokens.at(-1)) throw new Refusal(api ? "InvalidAuthentication" : 42001);
  if (state.unlisted) {
    const code = api ? "Forbidden.AccessDenied.IpNotInWhiteList" : 60020;
    throw new Refusal(code, `访问ip不在白名单之中, request ip=${state.unlisted}`);
  }
  if (state.denied.has(route.permission)) {
    const code = api ? "Forbidden.AccessDenied.AccessTokenPermissionDenied" : 60011;
    throw new Refusal(code, `应用尚未开通所需的权限：[${route.permission}]`);
  }
  if (route.billed && state.quotaSpent) throw new Refusal("Forbidden.AccessDenied.ApiCountLimitForOrg");
}

async function uploadIn(raw: Buffer, type: string) {
  const form = await new Response(new Uint8Array(raw), { headers: { "content-type": type } }).formData();
  const media = form.get("media") as File;
  return { type: form.get("type"), name: media.name, bytes: Buffer.from(await media.arrayBuffer()) };
}

/** One of the two origins. They report failure differently, and neither serves the other's routes. */
export function host(name: Route["host"], state: HostState): RequestListener {
  return async (request, response) => {
    const answer = (status: number, body: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const raw = await buffer(request).catch(() => undefined);
    if (raw === undefined) return;
    const { pathname, searchParams } = new URL(request.url!, "http://127.0.0.1");
    const line = `${request.method} ${pathname}`;
    const found = Object.entries<Route>(ROUTES).find(([, it]) => it.host === name && it.request === line);
    if (!found) {
      state.violations.push(`${name} has no ${line}`);
      return answer(404, { code: "InvalidAction.NotFound", message: line });
    }
    const [endpoint, route] = found as [Endpoint, Route];
    const call: Call = { endpoint, body: undefined, billed: false };
    state.calls.push(call);
    const effect = takeFault(state, endpoint);
    if (effect === "down") {
      call.error = 503;
      return void response.writeHead(503, { "content-type": "text/html" }).end("<h1>Unavailable</h1>");
    }
    if (typeof effect === "object" && "status" in effect) {
      call.error = effect.status;
      return void response.writeHead(effect.status).end(effect.body);
    }
    try {
      const type = request.headers["content-type"] ?? "";
      must(endpoint === "upload" || type.includes("application/json"), "content-type must be JSON");
      call.body = endpoint === "upload" ? await uploadIn(raw, type) : serialised(raw.toString(), "the body");
      if (endpoint === "gateway") must(request.headers.accept?.includes("json"), "Accept must name JSON");
      authorise(state, route, request, searchParams);
      if (effect === "throttle")
        throw new Refusal(name === "api" ? "Forbidden.AccessDenied.QpsLimitForAppkeyAndApi" : 90018);
      call.billed = route.billed === true;
      if (typeof effect === "object") throw new Refusal(effect.code);
      const result = state.handlers[endpoint](call.body, searchParams);
      if (effect === "lose") response.destroy();
      else answer(200, result);
    } catch (error) {
      const known = error instanceof Refusal;
      const { status, code, message, violation } = known
        ? error
        : new Refusal("invalidParameter", `${error}`);
      if (violation || !known) state.violations.push(`${endpoint}: ${message}`);
      call.error = code;
      if (name === "api") answer(status, { code, message });
      // A missing permission comes in two shapes. The role lists use the other one.
      else if (code === 60011 && endpoint !== "getUser") answer(200, { errcode: 88, sub_code: "60011" });
      else answer(200, { errcode: typeof code === "number" ? code : 40035, errmsg: message });
    }
  };
}
