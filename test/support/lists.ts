import { and, asc, eq, isNull } from "drizzle-orm";
import { findList } from "../../src/store/lists.ts";
import { conversations, outbox } from "../../src/store/schema.ts";
import { wordingFor } from "../../src/text/wording/wording.ts";
import { drawCard } from "../../src/waits/draw-list.ts";
import { startReplicas } from "./replicas.ts";

export const ASKER = "slack:U1";

/** Up to 50 asks the requester, up to 500 needs one from finance, up to 5,000 two from the board, and more is refused. */
export const BANDS = {
  roles: { finance: ["slack:group:S1"], board: ["slack:U4", "slack:U5"], admin: ["slack:U6"] },
  policy: [
    { tool: "pay", when: "double(args.amount) > 5000.0", name: "Huge", action: "refuse" },
    { tool: "pay", when: "double(args.amount) > 500.0", name: "Large", approvers: ["board"], quorum: 2 },
    { tool: "pay", when: "double(args.amount) > 50.0", name: "Medium", approvers: ["finance"] },
  ],
};

/** Whole bots over one database, with ways to ask for several payments and to read what that posted. Finance is U3. */
export async function startOffice(config: object = {}) {
  const office = await startReplicas({ ...BANDS, ...config });
  const { db } = office;
  office.slack.setGroup("S1", ["U3"]);
  const bot = await office.start();
  const posted = async (thread: string) =>
    (
      await db
        .select({ row: outbox })
        .from(outbox)
        .innerJoin(conversations, eq(conversations.id, outbox.conversationId))
        .where(and(eq(conversations.thread, thread), isNull(outbox.recipient)))
        .orderBy(asc(outbox.seq))
    ).map(({ row }) => row);
  const card = async (id: string) => drawCard((await findList(db, { id }))!, wordingFor("en", "UTC"));
  const replies = async (thread = "t") => (await posted(thread)).flatMap(({ markdown }) => markdown ?? []);
  return {
    ...{ ...office, bot, posted, card, replies },
    /** The first copy that is on its way to this person. */
    async copyFor(id: string) {
      const cards = await db.select().from(outbox).where(eq(outbox.kind, "card")).orderBy(asc(outbox.seq));
      return card(cards.find(({ recipient }) => recipient?.id === id)!.listId!);
    },
    /** Takes "ann 5 bob 7", and resolves to the list's card. */
    async ask(payments: string, thread = "t", by = bot) {
      await by.say(ASKER, `/payments ${payments}`, thread);
      await office.quiet();
      return card((await posted(thread)).findLast(({ kind }) => kind === "card")!.listId!);
    },
    /** Resolves to the bot's answer, once all that follows from it is done. */
    async type(id: string, text: string) {
      await bot.say(id, text, "typed");
      await office.quiet();
      return (await replies("typed")).at(-1)!;
    },
    receipts: async (thread = "t") => (await replies(thread)).filter((text) => text.startsWith("↩️ Result")),
    paid: () => office.desk.calls("pay").map(({ args }) => args.to),
  };
}

export const codeOf = ({ value }: { value: string }) => value.split(" | ").at(-2)!;
