import { expect, test } from "vitest";
import { fails, says } from "../support/model-stand-in.ts";
import { connect } from "./connect.ts";

const base64 = Buffer.concat([Buffer.from("89504e47", "hex"), Buffer.alloc(300_000)]).toString("base64");
const messages = [{ role: "user", content: "Why?", pictures: [{ mediaType: "image/png", base64 }] }] as const;
const refuses = (status: number, message: string) => fails(status, { error: { message } });
const withPictures = ({ requests }: { requests: object[] }) =>
  requests.map((request) => JSON.stringify(request).includes("image_url"));

test.each(["native", "json"] as const)("a picture goes as a data URL in %s mode", async (toolCalling) => {
  const { ask, server } = await connect([says("A disk.")], { toolCalling, usage: false });
  const reply = await ask({ messages });
  expect(server.requests[0]!.messages[0].content).toEqual([
    { type: "text", text: "Why?" },
    { type: "image_url", image_url: { url: `data:image/png;base64,${base64}` } },
  ]);
  expect(reply.picturesUnseen).toBeUndefined();
  expect(reply.usage.input).toBeLessThan(2000);
});

test.each([
  [400, "Invalid content type. image_url is only supported by certain models."],
  [400, "messages[1]: unknown variant `image_url`, expected `text`"],
  [400, "Qwen/Qwen3-8B is not a multimodal model"],
  [404, "No endpoints found that support image input"],
  [500, "image input is not supported"],
])("after %i %s, no more pictures are sent", async (status, message) => {
  const { ask, server } = await connect([refuses(status, message), says("One."), says("Two.")]);
  for (const content of ["One.", "Two."])
    expect(await ask({ messages })).toMatchObject({ content, picturesUnseen: true });
  expect(withPictures(server)).toEqual([true, false, false]);
  expect(server.requests[1]!.messages[0].content).toContain("You cannot see the pictures");
});

test.each([
  [undefined, "You uploaded an unsupported image."],
  [true, "This model does not support image input"],
])("with vision %s, the refusal %s costs only its own request its pictures", async (vision, message) => {
  const { ask, server } = await connect([refuses(400, message), says("One."), says("Two.")], { vision });
  await ask({ messages });
  await ask({ messages });
  expect(withPictures(server)).toEqual([true, false, true]);
});

test("an outage is left to the fallback, which may be able to see", async () => {
  const { ask, server } = await connect([fails(402)]);
  await expect(ask({ messages })).rejects.toThrow("no credit");
  expect(withPictures(server)).toEqual([true]);
});
