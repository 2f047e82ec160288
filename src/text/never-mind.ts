export { isNeverMind } from "./intent.ts";
