CREATE TABLE "audit" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"at" timestamp(3) with time zone NOT NULL,
	"event" text NOT NULL,
	"actor" text,
	"run_id" text,
	"call_id" text,
	"approval_id" text,
	"tool" text,
	"details" text NOT NULL,
	"prev" text NOT NULL,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "audit_head" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"seq" bigint NOT NULL,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "pauses" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"by" json NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "token_use" (
	"user_id" text NOT NULL,
	"tokens" integer NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "writes" (
	"call_id" uuid PRIMARY KEY NOT NULL,
	"user_id" text NOT NULL,
	"tool" text NOT NULL,
	"args" json NOT NULL,
	"fingerprint" text NOT NULL,
	"idempotency_key" text NOT NULL,
	"state" text NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "approvals" ALTER COLUMN "expires_at" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "kind" text DEFAULT 'request' NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "terms" json DEFAULT '{"approvers":["requester"],"quorum":1,"rule":null}'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "editors" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "facts" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "votes" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "edited_args" json;--> statement-breakpoint
ALTER TABLE "approvals" ADD COLUMN "remind_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "recipient" json;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "stopped" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "audit_at_index" ON "audit" USING btree ("at");--> statement-breakpoint
CREATE INDEX "token_use_at_index" ON "token_use" USING btree ("at");--> statement-breakpoint
CREATE INDEX "writes_fingerprint_index" ON "writes" USING btree ("fingerprint");--> statement-breakpoint
CREATE INDEX "writes_user_id_started_at_index" ON "writes" USING btree ("user_id","started_at");--> statement-breakpoint
CREATE INDEX "writes_started_at_index" ON "writes" USING btree ("started_at");--> statement-breakpoint
CREATE INDEX "approvals_conversation_id_index" ON "approvals" USING btree ("conversation_id");--> statement-breakpoint
CREATE INDEX "approvals_remind_at_index" ON "approvals" USING btree ("remind_at") WHERE "approvals"."verdict" is null;--> statement-breakpoint
CREATE INDEX "calls_held" ON "calls" USING btree ("run_id") WHERE "calls"."state" = 'held';