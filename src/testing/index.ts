export { type ContractOptions, channelContract } from "./contract/contract.ts";
export type { Extra, Feature, Person, Platform, Room, Said, Shown, Timings } from "./contract/platform.ts";
export { eventually } from "./eventually.ts";
export {
  type ChatRequest,
  type Script,
  type ScriptedModel,
  type ScriptOptions,
  scriptedModel,
} from "./scripted-model.ts";
export { asks, calls, callsAll, fails, says, stalls, type Turn } from "./turns.ts";
