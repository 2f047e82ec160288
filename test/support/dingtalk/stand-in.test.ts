import { expect, onTestFinished, test } from "vitest";
import { GROUP, startDingTalk, TEMPLATES } from "../dingtalk-stand-in.ts";

test("the stand-in notices what other tests rely on it to notice", async () => {
  const dingtalk = await startDingTalk();
  onTestFinished(dingtalk.stop);
  const { DINGTALK_API_URL, DINGTALK_CLIENT_ID: robotCode, DINGTALK_CLIENT_SECRET: appSecret } = dingtalk.env;
  const headers: Record<string, string> = { "content-type": "application/json" };
  const post = async (path: string, body: object): Promise<any> =>
    (
      await fetch(`${DINGTALK_API_URL}/v1.0/${path}`, { method: "POST", headers, body: JSON.stringify(body) })
    ).json();
  const card = (markdown: string) =>
    post("card/instances/createAndDeliver", {
      cardTemplateId: TEMPLATES.buttons,
      outTrackId: "one",
      cardData: { cardParamMap: { markdown } },
      openSpaceId: `dtv1.card//IM_GROUP.${GROUP}`,
      imGroupOpenSpaceModel: { supportForward: false },
      imGroupOpenDeliverModel: { robotCode, atUserIds: { "@ALL": "@ALL" } },
    });

  await card("No token");
  const { accessToken } = await post("oauth2/accessToken", { appKey: robotCode, appSecret });
  headers["x-acs-dingtalk-access-token"] = accessToken;
  await card("长".repeat(342));
  await card("[a](DTMD&#58;//x) `dingtalk://y` dingtalk:u100 ![b](https://leak.test/)");

  expect(await card("Again")).toMatchObject({ code: "param.cardAlreadyExist" });
  expect(dingtalk).toMatchObject({
    violations: ["createCard: no token was sent", "createCard: markdown is over 1 KB"],
    pings: ["@ALL"],
    actionLinks: ["DTMD://x", "dingtalk://y"],
    unfurls: ["https://leak.test/"],
  });
});
