import { off } from "../../runtime/findings.ts";
import { sourcesConfig } from "../../tools/remote/config.ts";
import type { ConfigKey } from "../config-key.ts";
import { definePlugin } from "../plugin.ts";
import { apiConfig, settingsOf } from "./config.ts";

export const apisKey: ConfigKey = {
  name: "apis",
  description: "REST APIs by name, each with an OpenAPI document and the operations that become tools.",
  sharesNamesWith: "mcpServers",
  sourceKind: "api",
};

const NOT_SET_UP = off("No REST API is set up.", "To add one, list it under apis in deskhand.yaml.");

export const apis = definePlugin({
  name: "apis",
  options: sourcesConfig("API", apiConfig),
  secrets: (entries) => Object.values(entries).flatMap((entry) => settingsOf(entry).secrets),
  async setup(entries, { baseDir, log, toolCallMs }) {
    if (Object.keys(entries).length === 0) return { checks: [{ run: () => NOT_SET_UP }] };
    const [{ ApiSource }, { checkApi }] = await Promise.all([import("./source.ts"), import("./diagnose.ts")]);
    const sources = Object.entries(entries).map(
      ([name, entry]) =>
        new ApiSource(name, { ...entry, timeout: entry.timeout ?? toolCallMs }, { baseDir, log }),
    );
    return { sources, checks: sources.map((source) => ({ run: (signal) => checkApi(source, signal) })) };
  },
});
