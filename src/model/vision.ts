import { AppError, hasCode } from "../runtime/errors.ts";
import type { Log } from "../runtime/log.ts";
import { Outage } from "./faults.ts";
import type { Model, ModelMessage } from "./model.ts";

const UNSEEN = "[You cannot see the pictures in this message. Do not guess what they show.]";

/**
 * Asks again without its pictures when a request is refused. Unless `vision` is set, a model whose provider says that
 * it cannot see is sent no more of them.
 */
export function withVision(model: Model, vision: boolean | undefined, log: Log): Model {
  let sees = vision ?? true;
  return {
    async reply(request) {
      if (!request.messages.some(hasPictures)) return model.reply(request);
      try {
        if (sees) return await model.reply(request);
      } catch (err) {
        if (!mayBeForPictures(err)) throw err;
        if (hasCode(err, "model_blind")) sees = vision ?? false;
        log.warn({ err }, "asking the model again without pictures");
        request.onText?.("");
      }
      const reply = await model.reply({ ...request, messages: request.messages.flatMap(withoutPictures) });
      return { ...reply, picturesUnseen: true };
    },
  };
}

/** Providers word this in too many ways to list, and may refuse just one picture, for its size or its format. */
function mayBeForPictures(error: unknown): boolean {
  return error instanceof AppError && !(error instanceof Outage) && /^model_(?!slow)/.test(error.code);
}

function hasPictures(message: ModelMessage | undefined): boolean {
  return message?.role === "user" && Boolean(message.pictures?.length);
}

/** A message that only carries results' pictures goes too, since some providers refuse a user's after a tool's. */
function withoutPictures(message: ModelMessage, at: number, all: readonly ModelMessage[]): ModelMessage[] {
  const content = `${message.content}\n${UNSEEN}`;
  if (message.role === "tool" && hasPictures(all[at + 1])) return [{ ...message, content }];
  if (!hasPictures(message)) return [message];
  return all[at - 1]?.role === "tool" ? [] : [{ role: "user", content }];
}
