import { clip } from "../../../text/clip.ts";
import { fold } from "../../../text/fold.ts";
import { type AskingContext, type ToolContext, ToolError } from "../../../tools/tool.ts";
import { isMyself, personNamed } from "../arguments.ts";
import { askerAs, personCalled } from "../assignees.ts";
import type { Desk } from "../desk.ts";
import { numberOf } from "../numbers.ts";
import type { Ticket } from "../schema.ts";
import { stateOf } from "../states.ts";
import { accountOf, bestFitting, handlesOf } from "../trackers/accounts.ts";
import type { TrackerSettings } from "../trackers/config.ts";
import { labelOf } from "../trackers/kinds.ts";
import type { Project, Status, Tracker } from "../trackers/tracker.ts";
import { WORDING } from "../wording.ts";
import type { Assignee, Destination } from "./keeper.ts";

// From what a person said to exactly one of the tracker's accounts or statuses, before anyone approves it.

export async function choosePerson(
  desk: Desk,
  { settings, tracker, project }: { settings: TrackerSettings; tracker: Tracker; project: Project },
  { assignee, assigneeId }: Assignee,
  { user, language, ask }: AskingContext,
): Promise<Assignee> {
  const words = WORDING[language];
  const label = labelOf(settings);
  const typed = personNamed(assignee, user);
  const colleague = await (isMyself(assignee) ? askerAs(desk, user) : personCalled(desk, assignee));
  const own = colleague && (await accountOf(tracker, project, handlesOf(colleague, settings)));
  if (own && (isMyself(assignee) || !assigneeId || assigneeId === own.id))
    return { assignee: own.name, assigneeId: own.id };
  if (isMyself(assignee))
    throw new ToolError(words.whoAreYou(label, project.key), words.linkAccount(user.id, settings.name));

  const fitting = bestFitting(await tracker.people(project, typed), typed);
  // An id only chooses among namesakes, so the card's name is always that of the account.
  const [only, ...others] = fitting.some(({ id }) => id === assigneeId)
    ? fitting.filter(({ id }) => id === assigneeId)
    : fitting;
  if (!only) throw new ToolError(words.noSuchPerson(typed, label, project.key), words.nameAsThere);
  if (others.length === 0) return { assignee: only.name, assigneeId: only.id };
  const choices = fitting.slice(0, 10).map(({ name, login, email, id }) => ({
    value: id,
    label: clip(`${name} (${login ?? email ?? id})`, 200),
  }));
  const picked = await ask({ question: words.whichPerson(typed), choices });
  const { name, id } = fitting.find((each) => each.id === picked) ?? only;
  return { assignee: name, assigneeId: id };
}

export function chooseStatus(
  reachable: Status[],
  { status, state }: Destination,
  ticket: Ticket,
  { language }: ToolContext,
): Status {
  const words = WORDING[language];
  const among = (wanted: Status["state"] | undefined): Status[] =>
    reachable.filter((each) => each.state === wanted);
  const named = (state ? among(state) : reachable).find(({ name }) => fold(name) === fold(status ?? ""));
  // Among several, a status such as Done is likelier meant than one such as Archived.
  const plainest = among(state).find(
    ({ name }) => stateOf({ status: name, hasResolvedDate: false }) === state,
  );
  const chosen = status ? named : (plainest ?? among(state)[0]);
  if (chosen) return chosen;
  const choices = clip(
    reachable.map(({ name, state }) => `${name} (${words.states[state]})`).join(", "),
    600,
  );
  const wanted = status ?? words.states[state ?? "open"];
  throw new ToolError(
    words.cannotGoTo(numberOf(ticket), wanted),
    choices ? words.canGoTo(choices) : words.whyUnchanged,
  );
}
