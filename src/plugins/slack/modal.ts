import { createHash } from "node:crypto";
import type { InputBlock, KnownBlock, ModalView } from "@slack/web-api";
import { z } from "zod";
import type { Form } from "../../channel-api/card.ts";
import type { Click } from "../../channel-api/channel.ts";
import type { Language } from "../../text/language.ts";
import { plain, plainSections } from "./card.ts";
import { elementOf, entered, INPUT_ID } from "./form-input.ts";
import { shortened } from "./markup.ts";
import { clicker, clickerOf, type NameOf, type SlackClick } from "./parse.ts";
import { fitsInView } from "./view-room.ts";

const CALLBACK_ID = "deskhand_form";
const LIMIT = { title: 24, label: 2000, value: 3000, metadata: 3000, intro: 3000, list: 1000 };

const NOT_EDITABLE: Record<Language, (labels: string) => string> = {
  en: (labels) => `Too much to edit here, so kept as on the card: ${labels}`,
  zh: (labels) => `以下内容过多，无法在此编辑，将保持卡片上的原值：${labels}`,
};

type Field = Form["fields"][number];

/** Travels with the modal, so that any replica can take its submission. `names` are those of its inputs. */
const metadata = z.object({
  approvalId: z.string(),
  action: z.enum(["edit", "deny", "leaveOut", "answer"]),
  fromHome: z.boolean(),
  address: z.object({ channel: z.string(), threadTs: z.string().optional() }).optional(),
  names: z.array(z.string()),
});

const submission = z.object({
  type: z.literal("view_submission"),
  user: clicker,
  view: z.object({
    callback_id: z.literal(CALLBACK_ID),
    private_metadata: z.string(),
    state: z.object({
      values: z.record(z.string(), z.object({ [INPUT_ID]: entered })),
    }),
  }),
});

/** Where the button was that opened a form. */
type OpenedAt = Pick<SlackClick, "fromHome" | "address">;

export interface Submission extends OpenedAt {
  click: Click;
  /** The input under which a refusal shows. */
  errorBlock: string;
}

/** A field that Slack has no room for gets no input, and so keeps its value. */
export function modalOf(form: Form, { fromHome, address }: OpenedAt, language: Language): ModalView {
  const { approvalId, action } = form;
  const intro = plainSections(shortened(form.intro, LIMIT.intro));
  const note = (fields: Field[]): KnownBlock[] => {
    const labels = shortened(fields.map(({ label }) => label).join(", "), LIMIT.list);
    return fields.length > 0 ? plainSections(NOT_EDITABLE[language](labels)) : [];
  };
  const metadataOf = (fields: Field[]): string =>
    JSON.stringify({ approvalId, action, fromHome, address, names: fields.map(({ name }) => name) });

  const input = (field: Field, index: number): InputBlock => inputOf(field, index, form);

  const editable: Field[] = [];
  for (const field of form.fields.filter(({ value }) => value.length <= LIMIT.value)) {
    const tried = [...editable, field];
    const fits = fitsInView([...intro, ...tried.map(input), ...note(form.fields)]);
    if (fits && Buffer.byteLength(metadataOf(tried)) <= LIMIT.metadata) editable.push(field);
  }
  return {
    type: "modal",
    callback_id: CALLBACK_ID,
    private_metadata: metadataOf(editable),
    title: plain(shortened(form.title, LIMIT.title)),
    close: plain(shortened(form.cancel, LIMIT.title)),
    submit: editable.length > 0 ? plain(shortened(form.submit, LIMIT.title)) : undefined,
    blocks: [
      ...intro,
      ...editable.map(input),
      ...note(form.fields.filter((field) => !editable.includes(field))),
    ],
  };
}

function inputOf(field: Field, index: number, { action, fields }: Form): InputBlock {
  const isQuestion = action === "answer";
  const { element, first } = elementOf(field, !isQuestion || fields.length === 1);
  return {
    type: "input",
    block_id: blockIdOf(index, first),
    label: plain(shortened(field.label.trim() || '""', LIMIT.label)),
    // In an edit, Slack would make the person fill in a required value that was blank all along.
    optional: field.optional || (!isQuestion && !first.trim()),
    element,
  };
}

/** Holds a digest of the first value, less what Slack may alter by itself: its ends and its line endings. */
function blockIdOf(index: number, value: string): string {
  const text = value.replace(/\r\n?/g, "\n").trim();
  return `${index}:${createHash("sha256").update(text).digest("hex")}`;
}

/** Its `values` are the fields that the person changed, and no others. */
export function parseSubmission(body: unknown, nameOf: NameOf): Submission | null {
  const { data } = submission.safeParse(body);
  if (!data) return null;
  const { names, fromHome, address, ...decision } = metadata.parse(JSON.parse(data.view.private_metadata));
  const inputs = names.flatMap((name, index) =>
    Object.entries(data.view.state.values)
      .filter(([blockId]) => blockId.startsWith(`${index}:`))
      .map(([blockId, state]) => ({ name, index, blockId, value: state[INPUT_ID] })),
  );
  const changed = inputs.filter(({ index, blockId, value }) => blockId !== blockIdOf(index, value));
  const values = Object.fromEntries(changed.map(({ name, value }) => [name, value]));
  return {
    click: { ...decision, user: clickerOf(data.user, nameOf), values },
    fromHome,
    address,
    errorBlock: (changed[0] ?? inputs[0])?.blockId ?? "",
  };
}
