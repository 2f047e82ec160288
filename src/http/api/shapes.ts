import type { Card, CardAction, Form } from "../../channel-api/card.ts";
import type { Json, JsonObject } from "../../json/json.ts";
import type { Part } from "../../parts/part.ts";
import type { TrackerStatus } from "../../plugins/tickets/trackers/status-shape.ts";
import type { Health } from "../../runtime/health.ts";
import type { DeliveryTrouble, Obstacle, Undelivered, Way } from "../../runtime/obstacle.ts";
import type { SkillProblem } from "../../skills/skill.ts";
import type { RunStatus } from "../../store/records/run.ts";
import type { Language } from "../../text/language.ts";

// What `/api` takes and gives; docs/api.md describes it. Times are ISO 8601. Text is plain unless it is
// called `markdown`. Cards and notices are in the language that `Accept-Language` asks for.

/** The body of any answer that is not 2xx. */
export type ApiError = { error: { code: string; message: string } };

export type Person = { id: string; name: string };

/** `GET /api/session`. `POST` signs in with `{ token }` or `{ link }`, and `DELETE` signs out. */
export type Session = {
  user: Person;
  admin: boolean;
  language: Language;
  timezone: string;
  hasModel: boolean;
  /** Who paused all writes, if someone has. */
  pausedBy: string | null;
  /** How many cards wait for this person's decision. A list counts once. */
  waiting: number;
  /** How many questions wait for their answer, up to 50. */
  questions: number;
  /** What one message may hold. `fileSize` is in bytes, for each file. */
  limits: { fileSize: number; files: number; messageChars: number };
  /** In the demo, the sample people. `POST /api/session/person` with `{ id }` switches between them. */
  samplePeople: (Person & { role: string })[];
};

/** What began a run that nobody asked for. Its `user` only lends it their rights. */
export type UnaskedBy = { kind: "schedule" } | { kind: "trigger"; name: string };

/** `GET /api/chat` */
export type ChatList = {
  /** `news` is the id of the latest run in it that posted without being asked. */
  threads: { thread: string; title: string; at: string; news: string | null }[];
  /** Each works as things are configured, with or without a model. */
  suggestions: { label: string; text: string }[];
};

/** `url` is `/api/pictures/:id`, which its asker and admins may fetch. */
export type ShownPicture = { url: string; caption: string; alt: string };

/** `problem` says why it was not read, or not wholly, once that is known. */
export type SentFile = { name: string; size: number | null; problem: string | null };

export type ChatEntry = { id: string; runId: string; at: string } & (
  | { kind: "asked"; text: string; files?: SentFile[] }
  /** In the place of `asked`, once such a run has posted something. */
  | { kind: "unasked"; by: UnaskedBy; user: Person }
  /** Why a run began, as it now stands. It waits for nobody. */
  | { kind: "heading"; card: Card }
  /** `helpful` is the asker's mark on the run; only its last reply is `markable`. A run that is `hidden` is a 404. */
  | { kind: "reply"; markdown: string; markable: boolean; helpful: boolean | null; hidden?: true }
  /** As it now stands. */
  | { kind: "card"; card: Card; mayApprove: boolean }
  | { kind: "file"; name: string; url: string }
  | ({ kind: "picture" } & ShownPicture)
);

/**
 * `GET /api/chat/:thread`. `POST` it `{ key, text, timezone? }` to ask; a repeated key asks nothing. To send files,
 * post those fields as `multipart/form-data`, with each file as a `file`.
 */
export type ChatThread = {
  entries: ChatEntry[];
  /** More will come without anyone acting. */
  busy: boolean;
  preview: { text: string; running: string[] } | null;
};

export type ApprovalEntry = { card: Card; runId: string; at: string; channel: string; mayApprove: boolean };

/** `GET /api/approvals?view=waiting|mine|decided&before=`. Admins' `decided` holds everyone's; they also have `view=all`, of all that are open. */
export type ApprovalList = {
  /** A list of changes is one entry. */
  approvals: ApprovalEntry[];
  /** On the first page of `waiting`, the newest 50 that wait for this person's answer. */
  questions: ApprovalEntry[];
  next: string | null;
};

/** `POST /api/approvals/:id/decision`. A decision that does not count is still a 200. */
export type DecisionRequest = { action: CardAction; values?: Record<string, string> };
/** `partly` if it counted for only some changes of a list, which `notice` names. */
export type DecisionAnswer = {
  counted: boolean;
  partly?: boolean;
  notice: string;
  card: Card | null;
  form?: Form;
};

export type { RunStatus };

export type RunSummary = {
  id: string;
  at: string;
  channel: string;
  user: Person;
  unasked?: UnaskedBy;
  /** The start of the message, or of what a schedule or a trigger runs. */
  text: string;
  skill: string | null;
  status: RunStatus;
  /** Of any of its messages, whatever its status. */
  trouble: DeliveryTrouble | null;
  workedMs: number;
  tokens: number;
  /** The part of `tokens` that the provider read from its cache. */
  cachedTokens: number;
  helpful: boolean | null;
};

/** `GET /api/runs?q=&status=&skill=&helpful=false&before=`. `q` finds words, people and run ids. `POST /api/runs/:id/mark` takes `{ helpful }`. */
export type RunList = { runs: RunSummary[]; next: string | null };

/** For a message that was sent, `obstacle` and `error` say why it did not go the usual way. */
export type DeliveryState = {
  delivery: "pending" | "sent" | "failed";
  way: Way;
  obstacle: Obstacle | null;
  error: string | null;
};

export type TimelineEvent = { at: string; ms: number | null } & (
  | { kind: "route"; skill: string; by: "command" | "model" | "follow-up" }
  | { kind: "turn"; text: string; inputTokens: number; outputTokens: number; cachedTokens: number }
  /** `parts` are those of the result that are not text. */
  | {
      kind: "call";
      tool: string;
      args: Json;
      state: string;
      result: string | null;
      parts?: Part[];
      failure: string | null;
    }
  | { kind: "wait"; card: Card; question: boolean }
  | { kind: "file"; name: string; url: string }
  | ({ kind: "reply"; markdown: string } & DeliveryState)
  | ({ kind: "picture" } & ShownPicture & DeliveryState)
  /** Any other message, if it met an obstacle. `to` names the one person that it was for. */
  | ({ kind: "message"; what: "reply" | "card" | "redraw" | "file"; to: string | null } & DeliveryState)
  /** Why the run failed, as the operator needs to know it. */
  | { kind: "error"; message: string }
);

/** `GET /api/runs/:id`, with all that was typed as `text`, and as `parts` any posts and parts that came with it. Another person's run is a 404, except to admins. */
export type RunDetail = RunSummary & { parts?: Part[]; timeline: TimelineEvent[] };

/** `GET /api/runs/:id/case`. `yaml` is a whole `evals.yaml` with one masked case. */
export type RunCase = { yaml: string; skill: string | null };

/** `GET /api/overview?days=7|30`, for admins. With `days=1` the points are hours. */
export type Overview = {
  points: {
    at: string;
    runs: number;
    failures: number;
    tokens: number;
    cachedTokens: number;
    medianApprovalMs: number | null;
  }[];
  totals: {
    runs: number;
    failures: number;
    tokens: number;
    cachedTokens: number;
    medianApprovalMs: number | null;
    pending: number;
  };
  /** All that wait, and those of the period that were given up on. */
  undelivered: Undelivered[];
  database: Health;
  channels: Record<string, Health>;
  servers: Record<string, Health>;
};

/** `GET /api/skills`. Problems are for admins, and the counts cover the runs that the reader may see. */
export type SkillList = {
  skills: {
    name: string;
    usage: string;
    description: string;
    needsModel: boolean;
    /** Why this person cannot use it, if they cannot. */
    unavailable: string | null;
    /** What is wrong with the servers of its tools, where it can be used all the same. */
    notices: string[];
    tools: { name: string; effect: "read" | "write" | null }[];
    /** In the last 30 days. */
    runs: number;
    failed: number;
    unhelpful: number;
  }[];
  problems: SkillProblem[];
};

/** `GET /api/trackers`, for admins. */
export type TrackerList = { trackers: TrackerStatus[] };

/** `GET /api/tickets?weekOf=`, for admins. */
export type TicketReport = { figures: JsonObject; markdown: string };

/**
 * `POST /api/tickets/import`, for admins, with the file as its body. The query takes `name` and the command's options:
 * `encoding`, `dateOrder`, `timezone`, `sheet`, `map`, `status`, `preview`, `replace` and `overwrite`.
 */
export type ImportResult = {
  /** False for a preview. */
  applied: boolean;
  added: number;
  updated: number;
  unchanged: number;
  reopened: number;
  removed: number;
  /** Tickets that `replace` leaves, since they were made or changed here. */
  spared: number;
  unclear: { status: string; count: number }[];
  /** The numbers of the tickets with an approved change that the file contradicts, by what became of it. */
  kept: string[];
  replaced: string[];
  notes: string[];
  /** Those of `notes` that need attention. The others say how the file was read. */
  warnings: string[];
};

export type AuditRow = {
  seq: number;
  at: string;
  event: string;
  actor: string | null;
  tool: string | null;
  runId: string | null;
  details: Json;
  hash: string;
};

/** `GET /api/audit?before=`, newest first, for admins. `GET /api/audit/export?format=jsonl|csv` downloads it all. */
export type AuditList = { rows: AuditRow[]; next: string | null };

/** `GET /api/audit/verify` */
export type AuditCheck = { intact: boolean; message: string };

/** A stored sign-in, which never includes a token. `account` is empty where the service names none. */
export type Connection = {
  id: string;
  service: string;
  shared: boolean;
  by: Person;
  account: string;
  scope: string | null;
  lapsed: boolean;
  at: string;
};

/** `GET /api/connections`. A service is not `offered` if only a connection is left of it. `others` is for admins. */
export type ConnectionList = {
  services: {
    service: string;
    shared: boolean;
    offered: boolean;
    down: boolean;
    connection: Connection | null;
  }[];
  others: Connection[];
};

/** `POST /api/connections/link` with `{ service }`. */
export type SignInLink = { url: string; expiresAt: string };

/** `POST /api/connections/proof` with `{ text }`, which is a code or an address, and `DELETE /api/connections/ID`. */
export type ConnectionNotice = { notice: string };

/** `room` is where it is used, or null for a private note. */
export type ShownNote = { id: string; text: string; author: Person; room: string | null; at: string };

/** `GET /api/notes?q=&page=`, newest first. `total` counts all that `q` finds. */
export type NoteList = { notes: ShownNote[]; total: number; page: number; pageSize: number };

/** `POST /api/notes` with `{ text }`. `notice` says where it is used, for how long, and whether any of it was masked. */
export type KeptNote = { note: ShownNote; notice: string };

export type ScheduleAction = "pause" | "resume" | "delete";

/** Made in chat. `POST /api/schedules/:id/pause` and `/resume` give it as it then stands. */
export type ShownSchedule = {
  id: string;
  kind: "reminder" | "request";
  /** Null for someone else's, unless it posts in a room. */
  text: string | null;
  quiet: boolean;
  /** In words, as `where` is. */
  when: string;
  timezone: string;
  where: string;
  owner: Person;
  own: boolean;
  state: "active" | "paused" | "stopped" | "done";
  /** Why it has stopped, as a clause. */
  stopped: string | null;
  nextAt: string | null;
  last: { at: string; status: RunStatus; runId: string } | null;
  actions: ScheduleAction[];
};

/** `GET /api/schedules?view=mine|all&limit=`. `all` is for admins. */
export type ScheduleList = { schedules: ShownSchedule[]; total: number };

type Configured = { run: string; to: string; as: string; quiet: boolean };

export type ConfiguredSchedule = Configured & { when: string; timezone: string; nextAt: string };

/** `source` is its route, or what it is `on`. `runs` counts those that are still stored. */
export type ConfiguredTrigger = Configured & {
  name: string;
  source: string;
  when: string | null;
  perHour: number;
  runs: number;
  lastAt: string | null;
};

/** `GET /api/schedules/config`, for admins. It never holds a token. */
export type ConfiguredList = { schedules: ConfiguredSchedule[]; triggers: ConfiguredTrigger[] };
