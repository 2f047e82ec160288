import { isJsonObject, type JsonObject } from "../../json/json.ts";
import { AppError } from "../../runtime/errors.ts";
import type { DingTalkApi } from "./api.ts";
import type { Context } from "./context.ts";
import { isFault } from "./errors.ts";
import { text } from "./fields.ts";
import type { Address } from "./place.ts";

export type Params = Record<string, string>;

/** A DM's card is addressed by staff id, which a guest lacks. A click in a group is checked against the corp id. */
export function takesCards({ group, staffId, corpId }: Address): boolean {
  return group ? corpId !== undefined : staffId !== undefined;
}

/** Posts a card, once however often it is called with one `outTrackId`. Only the first call learns its `carrierId`. */
export async function createCard(
  { api, problems }: Context,
  address: Address,
  card: { cardTemplateId: string; outTrackId: string; params: Params },
): Promise<string | undefined> {
  const { params, ...ids } = card;
  try {
    const { result } = await api.call("createCard", {
      ...ids,
      callbackType: "STREAM",
      userIdType: 1,
      cardData: { cardParamMap: params },
      ...spaceOf(address, api.robotCode),
    });
    problems.clear(card.cardTemplateId);
    const results = isJsonObject(result) && Array.isArray(result.deliverResults) ? result.deliverResults : [];
    if (results.length === 0 || !results.every((each) => each?.success)) {
      throw new AppError(
        "dingtalk_refused",
        "DingTalk did not deliver a card. Check that the robot is in the chat.",
      );
    }
    return text.parse(results[0].carrierId) || undefined;
  } catch (error) {
    if (isFault(error, "template")) problems.note(card.cardTemplateId, error.message);
    if (!isFault(error, "duplicate")) throw error;
    return undefined;
  }
}

export async function updateCard(api: DingTalkApi, outTrackId: string, params: Params): Promise<void> {
  await api.call("updateCard", { outTrackId, ...cardUpdate(params) });
}

/** Both the body of an update and the answer to a click. */
export function cardUpdate(params: Params): JsonObject {
  return { cardUpdateOptions: { updateCardDataByKey: true }, cardData: { cardParamMap: params } };
}

function spaceOf({ group, conversationId, staffId }: Address, robotCode: string): JsonObject {
  if (group) {
    return {
      openSpaceId: `dtv1.card//IM_GROUP.${conversationId}`,
      imGroupOpenSpaceModel: { supportForward: false },
      imGroupOpenDeliverModel: { robotCode },
    };
  }
  return {
    openSpaceId: `dtv1.card//IM_ROBOT.${staffId}`,
    imRobotOpenSpaceModel: { supportForward: false },
    imRobotOpenDeliverModel: { spaceType: "IM_ROBOT", robotCode },
  };
}
