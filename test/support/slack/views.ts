import { vi } from "vitest";
import { envelope } from "./people.ts";
import { takesSeveral } from "./rules.ts";
import type { Attempt } from "./transport.ts";
import { BOT, buttonsOf, visibleText, type Workspace } from "./workspace.ts";

const PATIENCE = { timeout: 10_000, interval: 10 };

const inputsOf = (view: any): any[] => view.blocks.filter((block: any) => block.type === "input");

const seenModal = (view: any) => ({
  title: view.title.text as string,
  text: visibleText(view),
  /** Each input's first value, by its label. */
  fields: Object.fromEntries<string>(
    inputsOf(view).map(({ label, element }) => [label.text, element.initial_value ?? ""]),
  ),
  /** The labels of what each input offers, by its label. */
  options: Object.fromEntries<string[]>(
    inputsOf(view)
      .filter(({ element }) => element.options)
      .map(({ label, element }) => [label.text, element.options.map(({ text }: any) => text.text)]),
  ),
});

const seenHome = (view: any) => ({ text: visibleText(view), buttons: buttonsOf(view.blocks) });

/** Text to type, or the options to pick: each by its label, a piece of only its label, or its value. */
type Entry = string | string[];

function picked({ label, optional, element }: any, entry: Entry | undefined) {
  const { type, options, action_id, initial_option, initial_options } = element;
  const optionFor = (name: string) => {
    const holding = options.filter(({ text }: any) => text.text.includes(name));
    const option =
      options.find(({ text, value }: any) => text.text === name || value === name) ??
      (holding.length === 1 && holding[0]);
    if (!option)
      throw new Error(`"${name}" is not one option of: ${options.map(({ text }: any) => text.text)}`);
    return option;
  };
  const chosen = entry ? [entry].flat().map(optionFor) : [initial_option ?? initial_options ?? []].flat();
  if (chosen.length === 0 && !optional) throw new Error(`Slack will not submit without "${label.text}".`);
  if (takesSeveral(type)) return { [action_id]: { type, selected_options: chosen } };
  if (chosen.length > 1) throw new Error(`"${label.text}" takes one option.`);
  return { [action_id]: { type, selected_option: chosen[0] ?? null } };
}

/** The worst that a client may do to text: trim it, and change or drop its line endings. */
function submitted({ label, optional, element }: any, typed: Map<string, Entry>) {
  if (element.options) return picked({ label, optional, element }, typed.get(label.text));
  const text = String(typed.get(label.text) ?? element.initial_value ?? "");
  const value = text.replace(/\r\n?|\n/g, element.multiline ? "\n" : "").trim();
  if (!value && !optional) throw new Error(`Slack will not submit without "${label.text}".`);
  if (value.length > 3000) throw new Error(`Slack will not submit so long a "${label.text}".`);
  return { [element.action_id]: { type: element.type, value: value || null } };
}

/** What people do in modals and on the Home tab. */
export function views(workspace: Workspace, attempt: Attempt) {
  const { modals, homes } = workspace;
  const from = (user: string) => ({
    team: { id: BOT.team },
    user: { id: user, username: user.toLowerCase(), team_id: BOT.team },
    trigger_id: workspace.triggerFor(user),
  });
  const openModal = (user: string) =>
    vi.waitFor(() => {
      if (!modals.has(user)) throw new Error(`No modal is open for ${user}.`);
      return modals.get(user);
    }, PATIENCE);

  async function republished(user: string, act: () => Promise<boolean>) {
    const before = homes.get(user);
    if (!(await act())) throw new Error("The bot did not acknowledge it.");
    await vi.waitUntil(() => homes.get(user) !== before, PATIENCE);
    return seenHome(homes.get(user));
  }

  return {
    /** Waits for this person's modal, as after a click on Edit. */
    modal: async (user: string) => seenModal(await openModal(user)),
    hasModal: (user: string) => modals.has(user),
    closeModal: (user: string) => void modals.delete(user),

    /** Waits for the modal, fills in the inputs with these labels, and submits. `errors` keep it open. */
    async submit(user: string, typed: Record<string, Entry> = {}) {
      const view = await openModal(user);
      const inputs = inputsOf(view);
      const unknown = Object.keys(typed).find((name) => !inputs.some(({ label }) => label.text === name));
      if (unknown !== undefined) throw new Error(`No input "${unknown}" on: ${visibleText(view)}`);
      if (!view.submit) throw new Error("The modal has no submit button.");
      const entered = new Map(Object.entries(typed));
      const values = Object.fromEntries(inputs.map((input) => [input.block_id, submitted(input, entered)]));
      const payload = { type: "view_submission", ...from(user), view: { ...view, state: { values } } };
      let errors: Record<string, string> = {};
      const acked = await attempt("interactive", payload, 0, (answer) => {
        if (answer?.response_action === "errors") errors = answer.errors;
      });
      for (const id of Object.keys(errors)) {
        if (!(id in values)) workspace.violations.push(`view_submission: ${id} is no input`);
      }
      if (acked && Object.keys(errors).length === 0) modals.delete(user);
      return { acked, errors: Object.values(errors) };
    },

    /** Opens the Home tab, and resolves to what the bot then publishes. */
    openHome(user: string) {
      const event = { type: "app_home_opened", user, channel: workspace.dmOf(user), tab: "home" };
      return republished(user, () => attempt("events_api", envelope(event), 0));
    },
    homeOf: (user: string) => (homes.has(user) ? seenHome(homes.get(user)) : undefined),

    /** Presses the `nth` button with this label on Home, and resolves to Home as it is published next. */
    clickHome(user: string, label: string, nth = 0) {
      const view = homes.get(user);
      const button = buttonsOf(view?.blocks).filter((button) => button.label === label)[nth];
      if (!button) throw new Error(`No button "${label}" on Home: ${visibleText(view ?? {})}`);
      const payload = {
        type: "block_actions",
        ...from(user),
        container: { type: "view", view_id: view.id },
        view,
        actions: [
          { type: "button", action_id: button.actionId, value: button.value, action_ts: workspace.nextTs() },
        ],
      };
      return republished(user, () => attempt("interactive", payload, 0));
    },
  };
}
