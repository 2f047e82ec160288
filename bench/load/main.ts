// What crowds, history and time do to one process. See docs/measurements.md.
import { startPostgres } from "../rig/postgres.ts";
import { crowd } from "./crowd.ts";
import { history } from "./history.ts";
import { soak } from "./soak.ts";

const TRIALS: Record<string, () => Promise<void>> = {
  crowd: async () => crowd(await startPostgres()),
  history: async () => history(await startPostgres()),
  soak,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TRIALS)) {
  const trial = TRIALS[name];
  if (!trial) throw new Error(`There is no trial "${name}". Name any of: ${Object.keys(TRIALS).join(", ")}.`);
  console.error(`Running ${name}`);
  await trial();
}
process.exit();
