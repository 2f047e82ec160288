import { barredSkills } from "../gate/access.ts";
import { accountHolderOf } from "../gate/holder.ts";
import type { Gate } from "../gate/screen.ts";
import { loadHistory } from "../store/load-runs.ts";
import type { Run } from "../store/records/run.ts";
import { askUser } from "../tools/ask-user.ts";
import { mayAskWithoutSkill } from "./calls/questions.ts";
import { ToolRunner } from "./calls/runner.ts";
import { Shelf } from "./content/shelf.ts";
import { contentTools } from "./content/tools.ts";
import { Corrections } from "./corrections/corrections.ts";
import type { RunDraft } from "./draft.ts";
import { Grounding } from "./grounding/grounding.ts";
import type { Step } from "./next-step.ts";
import { Offer } from "./offer.ts";
import { SkillFinder } from "./prompt/catalogue.ts";
import { forgetsAfterMsIn, sinceFreshStart } from "./prompt/history.ts";
import { notesFor } from "./prompt/notes.ts";
import type { Services } from "./services.ts";
import { Accounts } from "./sign-in/accounts.ts";
import { check, checkAgain } from "./steps/check.ts";
import { finish } from "./steps/finish.ts";
import { askMidway, decline } from "./steps/midway-reply.ts";
import { open } from "./steps/open.ts";
import { read } from "./steps/read.ts";
import { route } from "./steps/route.ts";
import { drop, markUnknown, report, resume, settleWrite, stopShort } from "./steps/settle.ts";
import { think } from "./steps/think.ts";
import { followWorkflow } from "./steps/workflow.ts";
import { write } from "./steps/write.ts";

/** `signal` aborts on `/stop` and at shutdown. `earlier` and `later` are the conversation's other unfinished runs. */
export type Stint = {
  draft: RunDraft;
  gate: Gate;
  signal: AbortSignal;
  shutdown: AbortSignal;
  earlier: readonly Run[];
  later: readonly Run[];
};

/** Returns what performs one run's steps, each with the few things that it may touch. */
export async function wireSteps(
  services: Services,
  { draft, gate, signal, shutdown, earlier, later }: Stint,
): Promise<(step: Exclude<Step, { kind: "wait" }>) => Promise<void> | void> {
  const {
    store,
    channel,
    model,
    connections,
    ranker,
    skills,
    observer,
    words,
    limits,
    redact,
    masker,
    conceal,
  } = services;
  const { run } = draft;
  const room = channel.directory?.roomOf(run.address);
  const holder = await accountHolderOf(services, run.user);
  const registry = services.registry.viewFor(holder);
  const accounts = new Accounts({ id: holder }, registry, connections);
  const access = { ...gate, skills, registry, accounts };
  let loading: Promise<Run[]> | undefined;
  const history = (): Promise<Run[]> =>
    (loading ??= loadHistory(store.db, run).then((past) =>
      sinceFreshStart(past, run, forgetsAfterMsIn(channel, run)),
    ));
  let recalling: Promise<string | undefined> | undefined;
  const notes = (): Promise<string | undefined> => (recalling ??= notesFor(services, run, history));
  const { db } = store;
  const shelf = new Shelf(db, run, history);
  const offer = new Offer(run, access, await barredSkills(access, run.user, room), [
    async (skill) => (skill || mayAskWithoutSkill(run, await history()) ? [askUser] : []),
    () => corrections.tools(),
    contentTools({ db, draft, shelf, history, limits, conceal }),
  ]);
  const finder = new SkillFinder(offer, ranker, limits.catalogueChars, signal);
  const corrections: Corrections = new Corrections({ draft, store, words, earlier, later, history });
  const grounding = new Grounding({ run, offer, shelf, history, notes, conceal });
  const runner = new ToolRunner(
    draft,
    { words, limits, redact, masker, observer, shelf, history, room, seesPictures: services.seesPictures },
    signal,
  );
  const control = (): ReturnType<Services["controlFor"]> => services.controlFor(run, gate.patient ?? false);
  const how = { language: words.language, timezone: words.timezone, redact, masker, signal, spare: "" };
  const files = model && { db, channel, shelf, limits, seesPictures: services.seesPictures, how };
  const signIns = { draft, gate, store, registry, accounts, connections, limits };
  const calling = { signIns, draft, gate, offer, runner, corrections };
  // A turn's calls share their look-ups. Each is checked afresh before it runs.
  const gates: Gate[] = [];
  const screening = (turn: number): Gate => (gates[turn] ??= { ...gate, people: gate.people.remembering() });
  const settling = { draft, gate, store, conceal };
  const routing = { draft, offer, words, limits, conceal, hasModel: model !== null };

  return (step) => {
    switch (step.kind) {
      case "open":
        return open({ draft, gate, channel, files, history, control, earlier }, () =>
          route({
            ...routing,
            runner,
            hasDirectory: channel.directory !== undefined,
            hasSignIns: services.signInSetup.signIns.size > 0,
          }),
        );
      case "think": {
        const { budgets } = gate.policy;
        return think(
          {
            draft,
            model,
            offer,
            finder,
            shelf,
            history,
            notes,
            words,
            limits,
            budgets,
            redact,
            conceal,
            signal,
          },
          step.last,
        );
      }
      case "followWorkflow":
        return followWorkflow(routing, step.workflow);
      case "check":
        return check({ ...calling, gate: screening(step.call.turn), finder, grounding, limits }, step.call);
      case "resume":
        return resume(calling, step.call, step.wait, (args) =>
          checkAgain(calling, step.call, step.wait, args),
        );
      case "read":
        return read(calling, step.calls);
      case "write":
        return write({ ...calling, store, signal, shutdown }, step.call, () =>
          markUnknown(settling, step.call),
        );
      case "settle":
        return settleWrite(settling, step.call, step.result);
      case "stopShort":
        return stopShort({ ...calling, ...settling }, step.call, step.result);
      case "askMidway":
        return askMidway(calling, step.call, step.midway);
      case "decline":
        return decline({ ...calling, store, shutdown }, step.call, step.midway);
      case "markUnknown":
        return markUnknown(settling, step.call);
      case "report":
        return report(settling, step.calls);
      case "drop":
        return drop(settling, step.call);
      case "finish":
        return finish(routing, step.ending);
    }
  };
}
