import {
  CLIENT_ID,
  carrierIdOf,
  type Organisation,
  type StoredCard,
  streams,
  TEMPLATES,
} from "./organisation.ts";
import { filled, must, Refusal, serialised } from "./refusal.ts";

const PARAM_BYTES = 1024;
const STREAMED = ["msgContent", "staticMsgContent"];

export interface CardRules {
  /** The longest streamed text, in characters. The real ceiling is unknown, so passing it is no violation. */
  streamLimit: number;
}

function paramsOf(cardData: any, rules: CardRules): Record<string, string> {
  const params = cardData?.cardParamMap;
  must(params && typeof params === "object", "cardData.cardParamMap is missing");
  for (const [key, value] of Object.entries(params)) {
    must(typeof value === "string", `card parameter ${key} must be a string`);
    if (!STREAMED.includes(key)) must(Buffer.byteLength(value) <= PARAM_BYTES, `${key} is over 1 KB`);
    else if (value.length > rules.streamLimit) throw new Refusal("param.stream.content");
  }
  if (params.flowStatus) must(/^[1-5]$/.test(params.flowStatus), "flowStatus must be 1 to 5");
  if (params.sys_full_json_obj) {
    for (const button of serialised(params.sys_full_json_obj, "sys_full_json_obj").msgButtons ?? []) {
      must(filled(button.text), "a button needs text");
      must(button.request === true ? filled(button.id) : filled(button.url), "a button needs an id or a url");
    }
  }
  return params;
}

/** Applies the body that an update call and a click's answer share. */
export function update(organisation: Organisation, card: StoredCard, body: any, rules: CardRules) {
  const ownsTemplate = card.template === TEMPLATES.own;
  must(ownsTemplate || !(body.privateData ?? body.userPrivateData), "public templates have no private data");
  if (!body.cardData) return;
  const byKey = body.cardUpdateOptions?.updateCardDataByKey === true;
  organisation.redraw(card, paramsOf(body.cardData, rules), byKey);
}

function spaceOf(body: any) {
  const [, spaceType, spaceId] = /^dtv1\.card\/\/(IM_GROUP|IM_ROBOT)\.(.+)$/.exec(body.openSpaceId) ?? [];
  must(spaceType && spaceId, "openSpaceId is malformed");
  const prefix = spaceType === "IM_GROUP" ? "imGroup" : "imRobot";
  const deliver = body[`${prefix}OpenDeliverModel`];
  must(typeof body[`${prefix}OpenSpaceModel`]?.supportForward === "boolean", "the space model is missing");
  must(deliver?.robotCode === CLIENT_ID, "the deliver model needs the robotCode");
  must(spaceType === "IM_GROUP" || deliver.spaceType === "IM_ROBOT", "the deliver model needs spaceType");
  return { spaceType, spaceId, mentions: Object.keys(deliver.atUserIds ?? {}) };
}

export function cardApi(organisation: Organisation, rules: CardRules) {
  function find(outTrackId: unknown, code: string) {
    must(filled(outTrackId), "outTrackId is missing");
    const card = organisation.cards.get(outTrackId);
    if (!card) throw new Refusal(code);
    return card;
  }

  return {
    createCard(body: any) {
      const { outTrackId, cardTemplateId: template, callbackType } = body;
      must(filled(outTrackId) && filled(template), "outTrackId and cardTemplateId are required");
      if (template === TEMPLATES.unpublished) throw new Refusal("param.templateUnpublished");
      if (!Object.values(TEMPLATES).includes(template)) throw new Refusal("param.templateNotExist");
      const params = paramsOf(body.cardData, rules);
      const { spaceType, spaceId: to, mentions } = spaceOf(body);
      if (organisation.cards.has(outTrackId)) throw new Refusal("param.cardAlreadyExist");
      const group = organisation.groups[to];
      const success = spaceType === "IM_GROUP" ? !!group && !group.disbanded : to in organisation.users;
      const fresh = { guids: new Set<string>(), streaming: false };
      if (success)
        organisation.deliver({ to, outTrackId, template, params, callbackType, mentions, ...fresh });
      const outcome = success
        ? { carrierId: carrierIdOf(outTrackId), errorMsg: "" }
        : { errorMsg: "no such space" };
      const deliverResults = [{ spaceType, spaceId: to, success, ...outcome }];
      return { success: true, result: { outTrackId, deliverResults } };
    },

    updateCard(body: any) {
      must(body.cardData ?? body.privateData, "cardData is missing");
      update(organisation, find(body.outTrackId, "param.cardNotExist"), body, rules);
      return { success: true, result: true };
    },

    streamCard({ outTrackId, guid, key, content, isFull, isFinalize, isError }: any) {
      const card = find(outTrackId, "param.stream.outTrackId");
      must(streams(card) && key === "msgContent", "only msgContent of an AI template streams");
      must(filled(guid), "guid is missing");
      must(isFull === true, "Markdown needs isFull");
      must(filled(content), "content is empty", "param.stream.contentEmpty");
      if (content.length > rules.streamLimit) throw new Refusal("param.stream.content");
      if (!card.guids.has(guid)) {
        card.guids.add(guid);
        card.streaming = !isFinalize && !isError;
        organisation.redraw(card, { msgContent: content }, true);
      }
      return { success: true, result: true };
    },
  };
}
