import { isJsonObject, type JsonObject } from "../../json/json.ts";
import type { DingTalkConfig } from "./config.ts";
import { isFault, refusal, unreachable } from "./errors.ts";
import type { Problems } from "./problems.ts";
import type { Quota } from "./quota.ts";

export const TOPICS = { message: "/v1.0/im/bot/messages/get", click: "/v1.0/card/instances/callback" };

/** The billed calls: method, path and permission. */
const CALLS = {
  sendToGroup: ["POST", "/v1.0/robot/groupMessages/send", "qyapi_robot_sendmsg"],
  sendToPerson: ["POST", "/v1.0/robot/oToMessages/batchSend", "qyapi_robot_sendmsg"],
  downloadFile: ["POST", "/v1.0/robot/messageFiles/download", "qyapi_robot_sendmsg"],
  createCard: ["POST", "/v1.0/card/instances/createAndDeliver", "Card.Instance.Write"],
  updateCard: ["PUT", "/v1.0/card/instances", "Card.Instance.Write"],
  streamCard: ["PUT", "/v1.0/card/streaming", "Card.Streaming.Write"],
  // Only a refusal names this one's permission.
  checkMember: ["POST", "/v1.0/im/innerGroups/members/check", undefined],
} as const;

/** The directory's calls, which are not billed: path and permission. */
const LOOK_UPS = {
  user: ["/topapi/v2/user/get", "qyapi_get_member"],
  roles: ["/topapi/role/list", "qyapi_get_department_list"],
  holders: ["/topapi/role/simplelist", "qyapi_get_department_member"],
} as const;

const TOKEN_MARGIN_S = 300;
const UPLOAD_TIMEOUT_MS = 300_000;

export interface ApiOptions {
  quota: Quota;
  problems: Problems;
  timeoutMs: number;
}

type Request = { method?: string; body: JsonObject | FormData; token?: string; permission?: string };

/** DingTalk over HTTP. Every failure is an `AppError` from errors.ts. */
export class DingTalkApi {
  readonly robotCode: string;
  readonly url: string;
  readonly #secret: string;
  readonly #oapi: string;
  readonly #options: ApiOptions;
  #token: { value: string; expiresAt: number } | undefined;
  #fetchingToken: Promise<string> | undefined;

  constructor(config: DingTalkConfig, options: ApiOptions) {
    this.robotCode = config.clientId;
    this.#secret = config.clientSecret;
    this.url = (config.apiUrl ?? "https://api.dingtalk.com").replace(/\/+$/, "");
    this.#oapi = (config.oapiUrl ?? "https://oapi.dingtalk.com").replace(/\/+$/, "");
    this.#options = options;
  }

  /** A socket's URL, with a ticket that works once. */
  async socketUrl(): Promise<URL> {
    const subscriptions = Object.values(TOPICS).map((topic) => ({ type: "CALLBACK", topic }));
    const { endpoint, ticket } = await this.#request(`${this.url}/v1.0/gateway/connections/open`, {
      body: {
        clientId: this.robotCode,
        clientSecret: this.#secret,
        ua: "deskhand-sdk-nodejs/1.0.0",
        subscriptions,
      },
    });
    if (typeof endpoint !== "string" || typeof ticket !== "string" || !URL.canParse(endpoint)) {
      throw unreachable("the gateway gave no endpoint");
    }
    this.#options.problems.clear("keys");
    const url = new URL(endpoint);
    url.searchParams.set("ticket", ticket);
    return url;
  }

  async call(name: keyof typeof CALLS, body: JsonObject): Promise<JsonObject> {
    const [method, path, permission] = CALLS[name];
    const { problems } = this.#options;
    try {
      const answer = await this.#withToken((token) =>
        this.#billed(this.url + path, { method, body, token, permission }),
      );
      problems.clear("keys", "quota", "address", permission ?? name);
      return answer;
    } catch (error) {
      if (isFault(error, "keys")) problems.note("keys", error.message, { grave: true });
      if (isFault(error, "quota")) problems.note("quota", error.message, { grave: true });
      if (isFault(error, "address")) problems.note("address", error.message);
      if (isFault(error, "permission")) problems.note(permission ?? name, error.message);
      throw error;
    }
  }

  /** Replies go nowhere else, whatever URL a message names. */
  ownsWebhook(url: string): boolean {
    return URL.canParse(url) && new URL(url).origin === new URL(this.#oapi).origin;
  }

  /** DingTalk does not say whether these are billed, so they are counted. */
  async webhook(url: string, body: JsonObject): Promise<void> {
    await this.#billed(url, { body });
  }

  /** Resolves to the media id. It is counted, like a webhook's reply, in case it is billed. */
  async upload(type: "file" | "image", name: string, bytes: Uint8Array): Promise<string> {
    const body = new FormData();
    body.set("type", type);
    body.set("media", new Blob([new Uint8Array(bytes)]), name);
    const { media_id } = await this.#withToken((token) =>
      this.#billed(`${this.#oapi}/media/upload?type=${type}&access_token=${encodeURIComponent(token)}`, {
        body,
        permission: "qyapi_base",
      }),
    );
    if (typeof media_id !== "string") throw refusal("without a media id");
    return media_id;
  }

  async lookUp(name: keyof typeof LOOK_UPS, body: JsonObject): Promise<unknown> {
    const [path, permission] = LOOK_UPS[name];
    const { result } = await this.#withToken((token) =>
      this.#request(`${this.#oapi}${path}?access_token=${encodeURIComponent(token)}`, { body, permission }),
    );
    return result;
  }

  async #withToken(use: (token: string) => Promise<JsonObject>): Promise<JsonObject> {
    try {
      return await use(await this.#currentToken());
    } catch (error) {
      if (!isFault(error, "token")) throw error;
      this.#token = undefined;
      return use(await this.#currentToken());
    }
  }

  async #currentToken(): Promise<string> {
    if (this.#token && Date.now() < this.#token.expiresAt) return this.#token.value;
    this.#fetchingToken ??= this.#fetchToken().finally(() => {
      this.#fetchingToken = undefined;
    });
    return this.#fetchingToken;
  }

  async #fetchToken(): Promise<string> {
    const { accessToken, expireIn } = await this.#request(`${this.url}/v1.0/oauth2/accessToken`, {
      body: { appKey: this.robotCode, appSecret: this.#secret },
    }).catch((error) => {
      // Whatever the code, this is about the app. It must not pass for the end of one message.
      throw isFault(error, "refused") ? refusal("invalidClientIdOrSecret") : error;
    });
    if (typeof accessToken !== "string") throw unreachable("the answer held no access token");
    this.#token = { value: accessToken, expiresAt: Date.now() + (Number(expireIn) - TOKEN_MARGIN_S) * 1000 };
    return accessToken;
  }

  /** Counts a call unless it was turned away at the gate. One with no answer may have been billed. */
  async #billed(url: string, request: Request): Promise<JsonObject> {
    try {
      const answer = await this.#request(url, request);
      this.#options.quota.count();
      return answer;
    } catch (error) {
      const neverLeft =
        isFault(error, "unreachable") && /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/.test(error.message);
      const turnedAway = isFault(error, "token", "permission", "address", "throttled", "quota");
      if (!neverLeft && !turnedAway) this.#options.quota.count();
      throw error;
    }
  }

  async #request(url: string, { method = "POST", body, token, permission }: Request): Promise<JsonObject> {
    const isUpload = body instanceof FormData;
    const { status, text } = await fetch(url, {
      method,
      headers: {
        ...(!isUpload && { "content-type": "application/json" }),
        accept: "application/json",
        ...(token && { "x-acs-dingtalk-access-token": token }),
      },
      body: isUpload ? body : JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.timeout(isUpload ? UPLOAD_TIMEOUT_MS : this.#options.timeoutMs),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error) => Promise.reject(unreachable(error)));
    const answer = objectIn(text);
    const about = { status, permission, detail: String(answer?.message ?? answer?.errmsg ?? "") };
    if (!answer || status >= 300) throw refusal(String(answer?.code ?? ""), about);
    // The older host fails with HTTP 200, and may put the cause in `sub_code`.
    if (Number(answer.errcode ?? 0) !== 0) throw refusal(String(answer.sub_code || answer.errcode), about);
    return answer;
  }
}

/** Reads JSON that should hold an object. DingTalk also nests such text inside its JSON. */
export function objectIn(text: unknown): JsonObject | null {
  try {
    const value: unknown = typeof text === "string" ? JSON.parse(text) : text;
    return isJsonObject(value) ? value : null;
  } catch {
    return null;
  }
}
