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
      const reply = await model.reply({ ...request, messages: request.messages.map(withoutPictures) });
      return { ...reply, picturesUnseen: true };
    },
  };
}

/** Providers word this in too many ways to list, and may refuse just one picture, for its size or its format. */
function mayBeForPictures(error: unknown): boolean {
  return error instanceof AppError && !(error instanceof Outage) && /^model_(?!slow)/.test(error.code);
}

function hasPictures(message: ModelMessage): boolean {
  return message.role === "user" && Boolean(message.pictures?.length);
}

function withoutPictures(message: ModelMessage): ModelMessage {
  return hasPictures(message) ? { role: "user", content: `${message.content}\n${UNSEEN}` } : message;
}
