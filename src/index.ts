export { z } from "zod";
export { createDeskhand, type Deskhand, type DeskhandOptions } from "./app/deskhand.ts";
export {
  CARD_ACTIONS,
  type Card,
  type CardAction,
  type CardButton,
  type CardLine,
  CHOICES,
  type Form,
  type FormField,
} from "./channel-api/card.ts";
export type * from "./channel-api/channel.ts";
export type { Directory, Standing } from "./channel-api/directory.ts";
export { bytesOf } from "./channel-api/file.ts";
export { Pacer } from "./channel-api/pacer.ts";
export { splitMarkdown, splitText } from "./channel-api/split.ts";
export { parseDecision } from "./channel-api/typed-decision.ts";
export type { User } from "./channel-api/user.ts";
export { copyJson, isJsonObject, type Json, type JsonObject, parseJson } from "./json/json.ts";
export type { Model } from "./model/model.ts";
export { plainText } from "./parts/for-model.ts";
export { notRead, type Part, type Post } from "./parts/part.ts";
export { fileNameOf, type Picture } from "./parts/picture.ts";
export type { Events, ServiceEvent } from "./plugins/events.ts";
export { takeLock } from "./plugins/lock.ts";
export {
  type Check,
  definePlugin,
  type Host,
  type Plugin,
  type PluginParts,
  type Route,
} from "./plugins/plugin.ts";
export type { Colleague, Staff } from "./plugins/staff.ts";
export type { Grant, Vault } from "./plugins/vault.ts";
export { unlessAborted, withDeadline } from "./runtime/abort.ts";
export { backoff } from "./runtime/backoff.ts";
export { duration } from "./runtime/duration.ts";
export { AppError, messageOf } from "./runtime/errors.ts";
export { fetchFile } from "./runtime/fetch-file.ts";
export type { Finding } from "./runtime/findings.ts";
export type { Health } from "./runtime/health.ts";
export { keepTrying } from "./runtime/keep-trying.ts";
export type { Log } from "./runtime/log.ts";
export { isOutageStatus, type Obstacle, type Way, willPass } from "./runtime/obstacle.ts";
export type { Tally } from "./runtime/tally.ts";
export type { Prompt, Skill } from "./skills/skill.ts";
export { clip } from "./text/clip.ts";
export { parseCommand } from "./text/command.ts";
export { AS_TYPED, type Composer } from "./text/composer.ts";
export type { Language } from "./text/language.ts";
export { fenced, plain } from "./text/markdown.ts";
export { redactor } from "./text/secrets.ts";
export { AnswersNeeded } from "./tools/answers-needed.ts";
export { defineTool, type ToolDefinition } from "./tools/define-tool.ts";
export type { JobDefinition, JobStatus } from "./tools/job.ts";
export type { AnswerValues, Ask, Choice, Question, QuestionField } from "./tools/question.ts";
export { type Account, type SignIn, SignInNeeded } from "./tools/sign-in.ts";
export type { ToolSource } from "./tools/source.ts";
export {
  type AskingContext,
  type Tool,
  type ToolAttachment,
  type ToolContext,
  ToolError,
  type ToolOutput,
  type ToolPicture,
  UnknownOutcome,
} from "./tools/tool.ts";
