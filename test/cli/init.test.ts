import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { init } from "../../src/cli/init.ts";
import { loadConfig } from "../../src/config/load.ts";
import { examine } from "../../src/doctor/examine.ts";

function setUp(files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "deskhand-"));
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => {
    printed.mockRestore();
    rmSync(cwd, { recursive: true });
  });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  init(cwd);
  return {
    cwd,
    said: printed.mock.calls.join("\n"),
    read: (name: string) => readFileSync(join(cwd, name), "utf8"),
  };
}

const problemsIn = async (cwd: string) =>
  (await examine({ cwd, env: {} })).filter(({ status }) => status === "warning" || status === "error");

test("a new folder gets an admin with a private token, and no warning", async () => {
  const { cwd, said } = setUp();
  const { clients, roles } = await loadConfig({ cwd, env: {} });
  expect(clients.admin!.token).toMatch(/^[\da-f]{64}$/);
  expect(roles.admin).toEqual(["client:admin"]);
  expect(said).not.toContain(clients.admin!.token);
  expect(statSync(join(cwd, ".env")).mode & 0o777).toBe(0o600);
  expect(await problemsIn(cwd)).toEqual([]);
});

test.for([
  [".env", "PORT=4000\n", /Set DESKHAND_ADMIN_TOKEN in .env/],
  ["deskhand.yaml", "language: zh\n", /under clients/],
  [".gitignore", ".env\n", /Add .deskhand\/ to .gitignore/],
  ["skills/hello/SKILL.md", "---\nname: hello\ndescription: Mine.\n---\nWave.\n", /Skipped +skills\/hello/],
] as const)("%s is kept, and the rest loads with it", async ([name, text, advice]) => {
  const { cwd, said, read } = setUp({ [name]: text });
  expect(read(name)).toBe(text);
  expect(said).toMatch(advice);
  expect(await problemsIn(cwd)).toEqual([]);
});

test("each example loads when uncommented, alone and with the others, and fits the schema it names", async () => {
  const { cwd, read } = setUp();
  const [first, ...blocks] = read("deskhand.yaml").split("\n\n");
  const fits = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(new URL(first!.split("=")[1]!), "utf8")),
  );
  const uncomment = (block: string) => block.replace(/^( *)# /gm, "$1");
  const examples = blocks.filter((block) => uncomment(block) !== block);
  expect(examples).toHaveLength(15);
  const env = { TRACKER_TOKEN: "a-token", ALERTS_TOKEN: "a-token-that-is-long-enough" };
  for (const chosen of [...examples.map((example) => [example]), examples]) {
    const yaml = blocks.map((block) => (chosen.includes(block) ? uncomment(block) : block)).join("\n\n");
    writeFileSync(join(cwd, "deskhand.yaml"), yaml);
    await expect(loadConfig({ cwd, env })).resolves.toBeDefined();
    expect(fits(parse(yaml)) || fits.errors).toBe(true);
  }
  writeFileSync(join(cwd, ".env"), uncomment(read(".env")));
  expect((await loadConfig({ cwd, env })).incomplete).toEqual([]);
});

test("a file in place of the folder is refused with the remedy", () => {
  expect(() => init(join(setUp().cwd, ".env"))).toThrow(/Name a folder that you may write to/);
});
