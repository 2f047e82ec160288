import { expect, test } from "vitest";
import { useProxies } from "../../src/runtime/proxy.ts";
import { MAX_RESULT_BYTES, ToolError, textForPeople, UnknownOutcome } from "../../src/tools/tool.ts";
import { answers, BILLING_YAML, startApi } from "../support/billing-api.ts";
import { behindProxy, startForwardProxy } from "../support/forward-proxy.ts";
import { apiFor } from "./fixture.ts";

const SECRET = "t0ken/of-billing";
const VOID = { id: 7, reason: "twice" };

const billing = (entry = {}) =>
  apiFor(BILLING_YAML, (url) => ({
    url: `${url}?api_key=key-in-the-query`,
    headers: { Authorization: `Bearer ${SECRET}`, "Api-Version": "2026-01-05" },
    ...entry,
  }));

test.for([
  [400, "", ToolError],
  [409, "already void", ToolError],
  [421, "", ToolError],
  [429, "", ToolError],
  [408, "", UnknownOutcome],
  [409, "A request with this Idempotency-Key is under way", UnknownOutcome],
  [500, "", UnknownOutcome],
  [503, "", UnknownOutcome],
  [303, "", UnknownOutcome],
  [307, "", UnknownOutcome],
] as const)("a write that is answered %i %s is sent once", async ([status, words, kind]) => {
  const { api, run } = await billing();
  api.replies.push(answers(status, words, { location: "/again" }));
  const error = await run("voidInvoice", VOID).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toContain(`The API "billing" answered HTTP ${status}`);
  expect(api.received).toMatchObject([{ headers: { "idempotency-key": "k1" }, body: '{"reason":"twice"}' }]);
});

test("a write did nothing only if it never set out", async () => {
  const { api, run } = await billing();
  const late = new ToolError("Too late.");
  await expect(run("voidInvoice", VOID, { beforeSend: () => Promise.reject(late) })).rejects.toBe(late);
  expect(api.received).toEqual([]);

  const giveUp = new AbortController();
  api.replies.push(
    (response) => response.destroy(),
    () => giveUp.abort(),
  );
  await expect(run("voidInvoice", VOID)).rejects.toThrow(UnknownOutcome);
  await expect(run("voidInvoice", VOID, { signal: giveUp.signal })).rejects.toThrow(UnknownOutcome);
  expect(api.received).toHaveLength(2);

  await api.close();
  await expect(run("voidInvoice", VOID)).rejects.toThrow(ToolError);
});

test("an answer that breaks off, stalls or is too large fails a read, and not a write", async () => {
  const { api, run } = await billing({ timeout: "100ms" });
  const [breaks, large] = [
    (response: any) => response.write("{", () => response.destroy()),
    answers(200, Buffer.alloc(MAX_RESULT_BYTES + 1)),
  ];
  api.replies.push(breaks, large, (response) => response.write("{"), breaks, large);
  for (let count = 0; count < 3; count++)
    expect((await run("voidInvoice", VOID)).text).toContain(
      "HTTP 200 OK\nIt succeeded, but its answer cannot be read",
    );
  await expect(run("getInvoice", { id: 7 })).rejects.toThrow(ToolError);
  await expect(run("getInvoice", { id: 7 })).rejects.toThrow("it is larger than 10 MB");
});

test("a read follows a redirect only within the API's origin, and only a few times", async () => {
  const [{ api, run }, elsewhere] = [await billing(), await startApi()];
  const to = (location: string) => answers(302, "", { location });
  api.replies.push(to("/moved"), to(`${elsewhere.url}/file?signature=abc`));
  await expect(run("getInvoice", { id: 7 })).rejects.toThrow(
    `a redirect to ${elsewhere.url}/file that is not followed`,
  );
  expect(api.received[1]).toMatchObject({
    ...{ url: "/moved?api_key=key-in-the-query", headers: { authorization: `Bearer ${SECRET}` } },
  });
  expect(api.received[1]?.headers).not.toHaveProperty("idempotency-key");
  expect(elsewhere.received).toEqual([]);

  api.replies.push(...Array(9).fill(to("/round")));
  await expect(run("getInvoice", { id: 7 })).rejects.toThrow("HTTP 302");
  expect(api.received).toHaveLength(8);
});

test("the model learns the status and the next page, and no secret that is echoed", async () => {
  const { api, run } = await billing();
  const echo = JSON.stringify({ token: SECRET, due: "2026-01-05" }).replace("/", "\\/");
  const link = '</invoices?page=1>; rel="prev", </invoices?page=3&api_key=key-in-the-query>; rel="next"';
  api.replies.push(answers(200, echo, { link }), answers(401, echo), answers(204, "", { link: "<<" }));
  const output = await run("getInvoice", { id: 7 });
  expect(output).toEqual({
    text: 'HTTP 200 OK\nNext page: /invoices?page=3&api_key=[hidden]\nBody: {"token":"[hidden]","due":"2026-01-05"}',
    data: { token: "[hidden]", due: "2026-01-05" },
  });
  expect(textForPeople(output)).toContain("2026-01-05");
  await expect(run("getInvoice", { id: 7 })).rejects.toThrow('HTTP 401 Unauthorized: {"token":"[hidden]"');
  expect(await run("voidInvoice", VOID)).toEqual({ text: "HTTP 204 No Content" });
});

test("text is read in its charset, and a file is handed over as bytes", async () => {
  const { api, run } = await billing();
  const pdf = Buffer.from("%PDF-1.7");
  api.replies.push(
    answers(200, Buffer.from("b7a2c6b1", "hex"), { "content-type": "text/plain; charset=GBK" }),
    answers(200, pdf, {
      "content-type": "application/pdf",
      "content-disposition": 'attachment; filename="7.pdf"',
    }),
  );
  expect((await run("getInvoice", { id: 7 })).data).toBe("发票");
  expect(await run("getInvoice", { id: 7 })).toEqual({
    text: "HTTP 200 OK\n[file 7.pdf application/pdf]",
    attachments: [{ bytes: pdf, name: "7.pdf", mediaType: "application/pdf" }],
  });
});

test("a call goes by the proxy, and bytes come back whole", async () => {
  const proxy = await startForwardProxy();
  await useProxies({ http: proxy.url });
  const { api, run } = await apiFor(BILLING_YAML, (url) => ({ url: behindProxy(url) }));
  const bytes = Buffer.from([0xff, 0, 0xfe, 0x80]);
  api.replies.push(answers(200, bytes, { "content-type": "application/octet-stream" }));
  expect((await run("voidInvoice", VOID)).attachments).toMatchObject([{ bytes }]);
  expect(proxy.seen).toEqual([expect.stringContaining("inside.test")]);
  expect(api.received).toMatchObject([{ url: "/invoices/7/void", body: '{"reason":"twice"}' }]);
});
