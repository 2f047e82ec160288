import { metered } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { AppError } from "../runtime/errors.ts";
import type { Db } from "../store/database.ts";
import { recordTokens, tokensUsed } from "../store/token-use.ts";
import type { People } from "./people.ts";
import type { Policy } from "./policy/config.ts";

/** A model that refuses once a budget is spent. Requests that are already under way may overshoot it. */
export function withBudgets(model: Model, budgets: Policy["budgets"], people: People, db: Db): Model {
  const { per, person = Number.POSITIVE_INFINITY, everyone = Number.POSITIVE_INFINITY } = budgets;
  if (!budgets.person && !budgets.everyone) return model;
  return {
    async reply(request) {
      const userId = request.userId ?? "";
      const [own, all] = await tokensUsed(db, people.identitiesOf(userId), per);
      if (all >= everyone) throw new AppError("budget_everyone", "The bot's token budget is spent.");
      if (own >= person) throw new AppError("budget_person", `The token budget of ${userId} is spent.`);
      const meter = metered(model);
      try {
        return await meter.reply(request);
      } finally {
        const tokens = meter.spent.input + meter.spent.output;
        if (tokens > 0) await recordTokens(db, userId, tokens);
      }
    },
  };
}
