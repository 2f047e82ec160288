// What crowds, history and time do to one process. See docs/measurements.md.
import { chosenNames } from "../rig/arguments.ts";
import { startPostgres } from "../rig/postgres.ts";
import { crowd } from "./crowd.ts";
import { history } from "./history.ts";
import { soak } from "./soak.ts";

const TRIALS: Record<string, () => Promise<void>> = {
  crowd: async () => crowd(await startPostgres()),
  history: async () => history(await startPostgres()),
  soak,
};

for (const name of chosenNames("npm run bench:load --", "the trials to run", Object.keys(TRIALS))) {
  console.error(`Running ${name}`);
  await TRIALS[name]!();
}
process.exit();
