import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createShop, readSwitches } from "./shop.mjs";

const dir = process.argv[2];
const { down, stubborn } = readSwitches(dir);
if (down) {
  console.error("The shop is closed");
  process.exit(1);
}
appendFileSync(join(dir, "pids"), `${process.pid}\n`);
if (stubborn) {
  process.on("SIGTERM", () => {});
  setTimeout(() => process.exit(), 120_000);
} else {
  process.stdin.on("end", () => process.exit());
}
console.log("A banner, which is not a message");
const crash = () => process.exit(1);
if (process.argv[3] === "modern-stdio") {
  const { Server } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => createShop(dir, crash, Server), { legacy: "reject" });
} else await createShop(dir, crash).connect(new StdioServerTransport());
