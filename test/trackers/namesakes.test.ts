import { expect, test } from "vitest";
import { choosePerson } from "../../src/plugins/tickets/writes/choices.ts";
import { contextOf, withAsk } from "../../src/tools/context.ts";
import { askWith } from "../../src/tools/question.ts";

const people = [
  { id: "7", name: "Mei Chen", login: "mchen" },
  { id: "8", name: "Mei Chen", login: "mchen2" },
];
const desk: any = { staff: { names: { people: [] } } };
const where: any = {
  settings: { kind: "redmine", name: "ops" },
  tracker: { people: async () => people },
  project: {},
};
const call = { user: { id: "slack:U1", name: "Ann" }, message: "", callId: "c", signal: AbortSignal.any([]) };
const locale = { language: "en", timezone: "UTC" } as const;

test("an assignment asks which namesake is meant, and its second check does not ask again", async () => {
  const ask = askWith(({ fields }) => ({ answer: fields[0]!.choices[1]!.value }));
  const chosen = await choosePerson(
    desk,
    where,
    { assignee: "Mei Chen" },
    withAsk(contextOf(locale, { ...call, ask })),
  );
  expect(chosen).toEqual({ assignee: "Mei Chen", assigneeId: "8" });

  const unasked = withAsk(contextOf(locale, call));
  expect(await choosePerson(desk, where, chosen, unasked)).toEqual(chosen);
  await expect(choosePerson(desk, where, { assignee: "Mei Chen" }, unasked)).rejects.toThrow(
    /mchen\).*mchen2/,
  );
});
