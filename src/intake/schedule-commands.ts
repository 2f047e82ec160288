import { readCode } from "../channel-api/typed-decision.ts";
import type { Control, Said, SharedServices } from "../engine/services.ts";
import { failingClosed, type Refusal } from "../gate/judge.ts";
import { changeInWords } from "../schedules/changes.ts";
import { briefly, nameOf, scheduleCommand, timeInWords } from "../schedules/describe.ts";
import {
  changeSchedule,
  listSchedules,
  type Manager,
  SCHEDULE_ACTIONS,
  type ScheduleAction,
  type ScheduleEntry,
} from "../schedules/manage.ts";
import { SCHEDULE_WORDING } from "../schedules/wording.ts";
import type { Composer } from "../text/composer.ts";
import type { Language } from "../text/language.ts";
import { plain } from "../text/markdown.ts";
import type { Wording } from "../text/wording/wording.ts";
import { type Menu, privately, showMenu } from "./menus.ts";

const PAGE = 10;
const LISTING = /^(all|全部|所有)?\s*([1-9]\d{0,2})?$/i;
const ACTIONS: Record<ScheduleAction, RegExp> = {
  pause: /^(?:pause|暂停)\s*/i,
  resume: /^(?:resume|恢复)\s*/i,
  delete: /^(?:delete|cancel|删除|取消)\s*/i,
};

/** Answers `/schedules`: alone, with `all` or a page's number, or with `pause`, `resume` or `delete` and an id. */
export async function schedulesControl(needs: SharedServices, message: Said, rest: string): Promise<Control> {
  const { words } = needs;
  const { language } = words;
  const { command: say, refused } = SCHEDULE_WORDING[language];
  const answer = (text: string): Control => privately(needs, message, () => plain(text));
  const listing = LISTING.exec(rest);
  const action = SCHEDULE_ACTIONS.find((each) => ACTIONS[each].test(rest));
  const id = action && readCode(rest.replace(ACTIONS[action], ""));
  if (!listing && !id) return privately(needs, message, (composer) => usage(words, composer));
  const by = await managerOf(needs, message);
  if ("why" in by) return answer(by.why);
  if (action && id) {
    return async (tx, run) => {
      const changed = await changeSchedule(needs, by, id, action, { tx, runId: run.id });
      return answer(changeInWords(changed, id, action, language))(tx, run);
    };
  }

  const [everyone, page] = [Boolean(listing?.[1]), Number(listing?.[2] ?? 1)];
  if (everyone && !by.admin) return answer(refused.notAdmin);
  const skip = (page - 1) * PAGE;
  const { schedules, total } = await listSchedules(needs, by, { everyone, skip, most: PAGE });
  if (schedules.length === 0) return answer(say.none);
  const items = schedules.map((entry) => itemOf(entry, language));
  const end = skip + items.length;
  const more = { label: say.more, command: scheduleCommand(everyone ? "all" : "", page + 1) };
  if (end < total) items.push({ label: say.more, value: say.left(total - end), buttons: [more] });
  return showMenu(needs, message, {
    name: "schedules",
    title: say.title,
    lead: say.lead(skip + 1, end, total),
    items,
  });
}

function managerOf(needs: SharedServices, { user }: Said): Promise<Manager | Refusal> {
  const { people, words } = needs;
  return failingClosed(needs, async (): Promise<Manager | Refusal> => {
    if (user.delegated) return { kind: "refuse", why: SCHEDULE_WORDING[words.language].refused.delegated };
    const { barred } = await people.admit(user);
    return barred
      ? { kind: "refuse", why: words.policy.barred[barred] }
      : { user, admin: await people.isAdmin(user.id) };
  });
}

function itemOf(entry: ScheduleEntry, language: Language): Menu["items"][0] {
  const { command: say, status } = SCHEDULE_WORDING[language];
  const { id, text, when, timezone, where, owner, own, state, stopped, nextAt, last, actions } = entry;
  const time = (moment: Date): string => timeInWords(moment, timezone, language);
  const idle = stopped ? say.because(stopped.why) : say.state[state];
  const parts = [
    text === null ? say.hidden : briefly(text),
    !own && owner.name,
    `${when} (${timezone})`,
    where,
    nextAt ? say.next(time(nextAt)) : idle,
    last && say.last(time(last.at), status[last.status]),
  ];
  return {
    label: nameOf(entry, language),
    value: parts.filter(Boolean).join(" · "),
    buttons: actions.map((action) => ({
      label: `${say.button[action]} ${id}`,
      command: scheduleCommand(action, id),
    })),
  };
}

function usage({ language, instruction }: Wording, composer: Composer): string {
  const typed = (...words: string[]): string => instruction(scheduleCommand(...words), composer);
  const actions = SCHEDULE_ACTIONS.map((action) => typed(action, "ID"));
  return SCHEDULE_WORDING[language].command.usage(typed(), typed("all"), ...actions);
}
