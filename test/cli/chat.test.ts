// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, serve } from "../support/binary.ts";
import { strictModel } from "../support/bot.ts";
import { COUNTER, returningModel, SALES } from "../support/counter.ts";
import { createDesk } from "../support/desk.ts";

test("files go through a running server, and a spreadsheet comes back into the folder", async () => {
  const model = await strictModel(returningModel);
  const desk = await createDesk({ env: model.env, files: { "my sales.csv": SALES, "note.txt": "磁盘已满" } });
  await serve(desk);
  expect(await run(desk, ["chat", "--file", "nope.txt", "hi"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("There is no file at nope.txt"),
  });
  expect(model.requests).toEqual([]);

  const flags = ["--file", "my sales.csv", "--file", "note.txt"];
  const once = await run(desk, ["chat", ...flags, "as Excel"], { env: { TZ: "Asia/Tokyo" } });
  expect(once).toMatchObject({ code: 0, stdout: expect.stringContaining("销售.xlsx") });
  expect(readFileSync(join(desk.dir, "销售.xlsx"), "latin1")).toMatch(/^PK/);
  expect(JSON.stringify(model.requests[0]!.messages)).toMatch(/Asia\/Tokyo.*磁盘已满/s);

  const input = "/attach nope.txt\n/attach ~/my\\ sales.csv\n\n";
  const { stdout } = await run(desk, ["chat"], { input, env: { HOME: desk.dir } });
  expect(stdout).toMatch(/no file at nope\.txt.*Attached: my sales\.csv.*销售-2\.xlsx/s);
});

test("questions and lists are answered at the prompt, also in a later sitting", async () => {
  const desk = await createDesk({ files: COUNTER });
  const input = "/which\n2\n/settle al bo cy\nexcept 9\nexcept 2\n/claim\n";
  const first = await run(desk, ["chat"], { input });
  expect(first.stdout).toMatch(/Which order\?.*You chose Toaster.*Pay 10 to cy.*What happened\?/s);
  expect(
    desk
      .calls("pay")
      .map(({ args }) => args.to)
      .sort(),
  ).toEqual(["al", "cy"]);
  const later = await run(desk, ["chat"], { input: "Broken, lots\nBroken, 80\n" });
  expect(later.stdout).toMatch(/What happened\?.*not a number.*Broken, for 80/s);
});

test("a skill called attach keeps its command", async () => {
  const files = {
    "skills/attach/SKILL.md": "---\nname: attach\ndescription: Attach a volume.\n---\nAttach.",
    "skills/attach/workflow.yaml": "steps: [{ reply: The volume is mounted. }]",
  };
  const { stdout } = await run(await createDesk({ files }), ["chat"], { input: "/attach\n" });
  expect(stdout).toContain("The volume is mounted.");
  expect(stdout).not.toContain("/attach PATH");
});
