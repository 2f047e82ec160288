import { once } from "node:events";
import { request } from "node:http";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { returningModel, SALES } from "../support/counter.ts";
import { says } from "../support/model-stand-in.ts";
import { clientsNamed, tokenOf, withToken } from "./callers.ts";

const authorization = `Bearer ${tokenOf("ann")}`;

async function postForm(url: string, fields: Record<string, string>, files: File[], field = "file") {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  for (const file of files) body.append(field, file);
  const response = await fetch(url, { method: "POST", headers: { authorization }, body });
  return { status: response.status, body: (await response.json()) as any };
}

test("files come as a form, with or without text, and what is over a limit stores nothing", async () => {
  const bot = await startBot({
    config: { clients: clientsNamed("ann"), limits: { fileSize: "1KB", filesPerMessage: 2 } },
    script: [says("Read."), says("Seen."), says("Fine.")],
  });
  const ann = withToken(bot, "ann");
  const url = `${bot.app.url}/api/chat/a`;
  const note = new File(["disk full".padEnd(1024, ".")], '日志 "1".log');
  const tooLarge = { status: 413, body: { error: { code: "too_large", message: /1 KB/ } } };
  const badRequest = { status: 400, body: { error: { code: "bad_request" } } };

  expect(await postForm(url, { key: "k" }, [new File(["x".repeat(1025)], "a.txt")])).toMatchObject(tooLarge);
  expect(await postForm(url, { key: "k" }, [note, note, note])).toMatchObject(tooLarge);
  expect(await postForm(url, { key: "k" }, [note], "upload")).toMatchObject(badRequest);
  expect(await postForm(url, { key: "k", text: " " }, [])).toMatchObject(badRequest);
  const multipart = { "content-type": "multipart/form-data; boundary=b" };
  expect(await ann.post("/api/chat/a", "--b\r\ncut short", multipart)).toMatchObject(badRequest);
  const unsent = request(url, {
    method: "POST",
    headers: { authorization, ...multipart, "content-length": 9e6 },
  });
  unsent.flushHeaders();
  expect((await once(unsent, "response"))[0].statusCode).toBe(413);
  unsent.destroy();
  expect(await ann.settled("a")).toEqual([]);

  const files = [note, new File([new Uint8Array([0, 1, 2, 255])], "core.bin")];
  for (const accepted of [true, false])
    expect((await postForm(url, { key: "k", timezone: "Asia/Tokyo" }, files)).body).toEqual({ accepted });
  expect((await ann.settled("a"))[0]).toMatchObject({
    text: "",
    files: [
      { name: note.name, size: 1024, problem: null },
      { name: "core.bin", size: 4, problem: expect.any(String) },
    ],
  });
  const prompt = () => JSON.stringify(bot.model.requests.at(-1)!.messages);
  expect(prompt()).toContain("disk full");
  expect(prompt()).toContain("Asia/Tokyo");
  expect((await ann.get("/api/chat")).body.threads).toMatchObject([{ title: `${note.name}, core.bin` }]);

  const cells = "\tQ1\tQ2\nNorth\t1\t2";
  await ann.post("/api/chat/b", { key: "cells", text: `${cells}\n`, timezone: "Etc/Unknown" });
  expect((await ann.settled("b"))[0].text).toBe(cells);
  expect(prompt()).toContain("in UTC");
  expect((await ann.ask("c", "\t hello \n"))[0]).toEqual(expect.objectContaining({ text: "hello" }));
});

test("a spreadsheet is a download for its asker, and for no stranger", async () => {
  const bot = await startBot({ config: { clients: clientsNamed("ann", "eve") }, script: returningModel });
  const ann = withToken(bot, "ann");
  await postForm(`${bot.app.url}/api/chat/a`, { key: "k", text: "as Excel" }, [
    new File([SALES], "sales.csv"),
  ]);
  const { name, url, runId } = (await ann.settled("a")).at(-1);
  expect(name).toBe("销售.xlsx");
  const response = await fetch(bot.app.url + url, { headers: { authorization } });
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(/^attachment;.*%E9%94%80%E5%94%AE\.xlsx$/),
    "x-content-type-options": "nosniff",
  });
  expect(unzipSync(new Uint8Array(await response.arrayBuffer()))).toHaveProperty(["xl/workbook.xml"]);
  expect((await withToken(bot, "eve").get(url)).status).toBe(404);
  const { timeline } = (await ann.get(`/api/runs/${runId}`)).body;
  expect(timeline.at(-1)).toMatchObject({ kind: "file", name, url });
});
