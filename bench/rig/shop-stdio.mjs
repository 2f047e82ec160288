import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createShop } from "./shop.mjs";

await createShop(() => {}).connect(new StdioServerTransport());
