import type { Channel } from "../../channel-api/channel.ts";
import { failingClosed } from "../../gate/judge.ts";
import type { Gate } from "../../gate/screen.ts";
import { withoutHandles } from "../../parts/attachments.ts";
import { keptParts, keptPosts } from "../../parts/keep.ts";
import { isUnreadable, partsOf } from "../../parts/part.ts";
import type { Run } from "../../store/records/run.ts";
import { plain } from "../../text/markdown.ts";
import { FILE_WORDING } from "../../text/wording/files.ts";
import { unusedNotes } from "../content/notes.ts";
import type { FileNeeds } from "../content/read-files.ts";
import { leftFilesUnread, takeIn } from "../content/take-in.ts";
import type { RunDraft } from "../draft.ts";
import { waitingFor } from "../prompt/waiting.ts";
import type { Control } from "../services.ts";

interface Needs {
  draft: RunDraft;
  gate: Gate;
  channel: Pick<Channel, "read">;
  /** Null with no model, since nothing else could use a file. */
  files: FileNeeds | null;
  history(): Promise<Run[]>;
  control(): Promise<Control | null>;
  earlier: readonly Run[];
}

/** Fixes what the run will see of its conversation, routes it, and reads what came with it. */
export async function open(needs: Needs, route: () => Promise<void>): Promise<void> {
  const { draft, gate, channel, files } = needs;
  const { run } = draft;
  const { address, origin, user, text, parts } = run;
  // The inbox leaves a decision or a control command to its run when it cannot look its author up, or must ask a service.
  const control = !run.workflow && (await needs.control());
  if (control) {
    return draft.commitDeciding(async (tx) => {
      const answer = await control(tx, run);
      if (answer) draft.say(answer);
      run.end = "control";
    });
  }

  const admission = await failingClosed(gate, () => gate.people.admit(user));
  const refusal =
    "kind" in admission ? admission.why : admission.barred && gate.words.policy.barred[admission.barred];
  if (refusal) {
    draft.record(null, "refusal", { why: refusal });
    // It may not have been meant for the bot, and they have been told before.
    if (run.followUp) run.end = "silent";
    else draft.end("refused", plain(refusal));
    return;
  }
  const [reading, history] = await Promise.all([
    channel.read?.({ address, origin, user, text, parts }),
    needs.history(),
  ]);
  const known = files ? history.filter((past) => !leftFilesUnread(past)) : history;
  const posts = keptPosts(reading?.earlier ?? [], known);
  if (reading) {
    // Who asks stays the verified event's, whatever a look-up returns.
    run.user = { ...reading.user, id: user.id, trigger: user.trigger };
    run.text = reading.text;
    if (reading.parts) run.parts = keptParts(reading.parts);
    run.earlier = posts.map((post) => ({ ...post, parts: withoutHandles(partsOf(post)) }));
  }
  run.waitingRuns = Object.fromEntries(needs.earlier.map((other) => [other.id, waitingFor(other, run)]));
  run.skill = user.trigger || history.at(-1)?.end === "reset" ? null : (history.at(-1)?.skill ?? null);
  draft.log.info({ channel: run.channel, user: run.user.id }, "run began");
  const words = FILE_WORDING[gate.words.language];
  // Routing may answer by itself.
  run.owed = user.trigger ? [] : unusedNotes(run.parts, words);
  if (run.workflow) run.skill = null;
  else await route();
  if (files && run.end === null) {
    if (!run.workflow) run.owed = [];
    await takeIn(files, draft, posts);
    // The notes say why.
    if (isUnreadable(run) && !run.followUp) draft.end("answered", "");
  }
  run.opened = true;
}
