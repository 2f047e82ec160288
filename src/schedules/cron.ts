export { nextTime } from "../text/cron.ts";
