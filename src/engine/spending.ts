import { AsyncLocalStorage } from "node:async_hooks";
import type { User } from "../channel-api/user.ts";
import { spenderOf } from "../gate/holder.ts";
import { metered } from "../model/meter.ts";
import type { Model, Usage } from "../model/model.ts";

/** The run for which a tool works. */
interface Payer {
  user: User;
  spend(usage: Usage): Promise<void>;
}

// A plugin gets the model from its host, which is the same for every call.
const payers = new AsyncLocalStorage<Payer>();

export function atExpenseOf<T>(payer: Payer, runTool: () => Promise<T>): Promise<T> {
  return payers.run(payer, runTool);
}

/** The model as plugins get it. What a tool spends counts towards its run, and against its asker's budget. */
export function chargingRuns(model: Model): Model {
  return {
    async reply(request) {
      const payer = payers.getStore();
      if (!payer) return model.reply(request);
      const meter = metered(model);
      try {
        return await meter.reply({ ...request, userId: spenderOf(payer.user) });
      } finally {
        await payer.spend(meter.spent);
      }
    },
  };
}
