import { fetch as undiciFetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { proxiesIn } from "../../src/config/proxies.ts";
import { secretsIn } from "../../src/config/variables.ts";
import { checkProxies } from "../../src/doctor/proxies.ts";
import { openAgent } from "../../src/runtime/agent.ts";
import { proxyFor, proxyVariables, useProxies } from "../../src/runtime/proxy.ts";
import { unreachedIn, wasNeverSent } from "../../src/runtime/unreached.ts";
import { startBot, strictDingTalk, strictModel, strictSlack, watching } from "../support/bot.ts";
import { behindProxy, forgetProxiesAfterwards, startForwardProxy } from "../support/forward-proxy.ts";
import { says } from "../support/model-stand-in.ts";

test("an address goes by the proxy of its scheme, unless it is excepted or plain HTTP to this machine", async () => {
  forgetProxiesAfterwards();
  const NO_PROXY = "Corp.test, .dot.test *.star.test,port.test:8443,::1";
  await useProxies(
    proxiesIn({ HTTPS_PROXY: "http://no.test", https_proxy: "s.test:1", HTTP_PROXY: "p.test:2", NO_PROXY })
      .proxies,
  );
  const direct = [
    "https://corp.test",
    "wss://a.b.corp.test",
    "http://a.dot.test",
    "https://a.star.test",
    "https://port.test:8443",
    "http://localhost:11434",
    "ws://127.0.0.1:1",
    "https://[::1]",
  ];
  const secure = [
    "https://notcorp.test",
    "https://corp.test.evil.test",
    "wss://port.test",
    "https://localhost",
  ];
  expect(direct.filter(proxyFor)).toEqual([]);
  expect(new Set(secure.map(proxyFor))).toEqual(new Set(["http://s.test:1"]));
  expect(proxyFor("http://127.0.0.1.evil.test")).toBe("http://p.test:2");
  expect(proxyVariables()).toMatchObject({ HTTPS_PROXY: "http://s.test:1", no_proxy: NO_PROXY });
  await useProxies({ https: "http://s.test:1", except: "*" });
  expect(proxyFor("https://any.test")).toBeUndefined();
});

test("doctor names a proxy without its password, and says that a SOCKS proxy is ignored", () => {
  const env = { HTTPS_PROXY: "bot:hunter22@proxy.test:3128", http_proxy: "socks5://proxy.test:1080" };
  expect(checkProxies(proxiesIn(env)).map(({ message }) => message)).toEqual([
    "HTTPS requests go through the proxy proxy.test:3128.",
    "HTTP_PROXY names no HTTP proxy, and is ignored.",
  ]);
  expect(secretsIn(env)).toEqual([":hunter22@"]);
});

test("a tunnel that the proxy refuses proves that nothing was sent", async () => {
  const proxy = await startForwardProxy();
  await useProxies({ https: proxy.url });
  const dispatcher = openAgent();
  onTestFinished(() => dispatcher.destroy());
  const post = { method: "POST", body: "pay" };
  const own = await undiciFetch("https://outside.test/pay", { ...post, dispatcher }).catch((error) => error);
  expect(unreachedIn(own)?.message).toMatch(
    /^outside.test cannot be reached \(through the proxy 127[\d.:]+ .*403/,
  );
  expect(wasNeverSent(await fetch("https://outside.test/pay", post).catch((error) => error))).toBe(true);
  expect(proxy.seen).toEqual(["CONNECT outside.test:443", "CONNECT outside.test:443"]);
});

test("both platforms, their sockets and the model are reached through a proxy", async () => {
  const proxy = await startForwardProxy();
  const [slack, dingtalk] = [await strictSlack("socket"), await strictDingTalk()];
  const model = await strictModel([says("Hello from inside."), says("你好。")]);
  const inside = JSON.parse(behindProxy(JSON.stringify({ ...slack.env, ...dingtalk.env, ...model.env })));
  const bot = await startBot({ platforms: [], env: { ...inside, HTTP_PROXY: proxy.url } });

  await slack.mention("U1", "hello");
  await watching(slack).sees("Hello from inside.");
  await dingtalk.mention("u100", "你好");
  await watching(dingtalk).sees("你好。");
  const seen = proxy.seen.join("\n");
  for (const request of [/^websocket /m, /^CONNECT /m, /chat\/completions/, /chat.postMessage/, /gateway/])
    expect(seen).toMatch(request);
  expect(JSON.stringify(bot.logs)).not.toContain("passw0rd");
});
