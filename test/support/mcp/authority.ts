import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const CLIENT = { clientId: "deskhand", clientSecret: "sample-client-secret" };

/** An OAuth authorisation server on loopback that grants client credentials only. */
export async function startAuthority(onToken: (token: string) => void) {
  const grants: Record<string, string>[] = [];
  const settings = {
    method: "client_secret_basic",
    expiresIn: 3600,
    answer: undefined as { status: number; body: string } | undefined,
  };
  const server = createServer(async (request, response) => {
    const send = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/.well-known/oauth-authorization-server") {
      return send(200, {
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/grant`,
        response_types_supported: ["code"],
        token_endpoint_auth_methods_supported: [settings.method],
      });
    }
    if (request.url !== "/grant" || request.method !== "POST") return send(404, {});
    if (settings.answer) return response.writeHead(settings.answer.status).end(settings.answer.body);
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const presented =
      settings.method === "client_secret_basic"
        ? atob(request.headers.authorization?.replace("Basic ", "") ?? "")
        : `${form.client_id}:${form.client_secret}`;
    if (presented !== `${CLIENT.clientId}:${CLIENT.clientSecret}`) {
      return send(401, { error: "invalid_client", error_description: `Unknown: ${presented}` });
    }
    if (form.grant_type !== "client_credentials") return send(400, { error: "unsupported_grant_type" });
    const token = `sample-token-${grants.push(form)}`;
    onToken(token);
    return send(200, { access_token: token, token_type: "Bearer", expires_in: settings.expiresIn });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url: string = `http://127.0.0.1:${(server.address() as any).port}`;
  return { url, grants, settings, close: () => void server.close().closeAllConnections() };
}
