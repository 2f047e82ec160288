CREATE TABLE "notes" (
	"id" text PRIMARY KEY NOT NULL,
	"seq" bigint GENERATED ALWAYS AS IDENTITY (sequence name "notes_seq_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"owner" text NOT NULL,
	"room" text,
	"author_id" text NOT NULL,
	"author_name" text NOT NULL,
	"text" text NOT NULL,
	"terms" text[] NOT NULL,
	"key" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "schedules" (
	"id" text PRIMARY KEY NOT NULL,
	"key" text NOT NULL,
	"owner_id" text NOT NULL,
	"owner" json NOT NULL,
	"kind" text NOT NULL,
	"text" text NOT NULL,
	"quiet" boolean DEFAULT false NOT NULL,
	"posting" json NOT NULL,
	"cron" text,
	"timezone" text NOT NULL,
	"due_at" timestamp with time zone NOT NULL,
	"state" text DEFAULT 'active' NOT NULL,
	"stopped_for" text,
	"version" integer DEFAULT 0 NOT NULL,
	"held_since" timestamp with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"last_at" timestamp with time zone,
	"last_run_id" uuid,
	"last_status" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"changed_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "firings" (
	"id" uuid PRIMARY KEY NOT NULL,
	"trigger" text NOT NULL,
	"key" text NOT NULL,
	"run_id" uuid NOT NULL,
	"lines" json NOT NULL,
	"latest" json NOT NULL,
	"seen" json NOT NULL,
	"count" integer DEFAULT 1 NOT NULL,
	"changes" json DEFAULT '[]'::json NOT NULL,
	"change_count" integer DEFAULT 0 NOT NULL,
	"updates" integer DEFAULT 0 NOT NULL,
	"notices" integer DEFAULT 0 NOT NULL,
	"updated_at" timestamp with time zone DEFAULT now() NOT NULL,
	"due_at" timestamp with time zone,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"last_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "trigger_consents" (
	"trigger" text NOT NULL,
	"user_id" text NOT NULL,
	CONSTRAINT "trigger_consents_trigger_user_id_pk" PRIMARY KEY("trigger","user_id")
);
--> statement-breakpoint
CREATE TABLE "expected_changes" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"tracker" text NOT NULL,
	"ticket_id" text NOT NULL,
	"change" jsonb NOT NULL,
	"sent_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "ticket_news" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"seq" bigserial NOT NULL,
	"tracker" text NOT NULL,
	"ticket_id" text NOT NULL,
	"body" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tracker_watches" (
	"tracker" text PRIMARY KEY NOT NULL,
	"projects" text[]
);
--> statement-breakpoint
DROP INDEX "runs_in_console";--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "unasked" json;--> statement-breakpoint
ALTER TABLE "firings" ADD CONSTRAINT "firings_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "expected_changes" ADD CONSTRAINT "expected_changes_tracker_tracker_watches_tracker_fk" FOREIGN KEY ("tracker") REFERENCES "public"."tracker_watches"("tracker") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "ticket_news" ADD CONSTRAINT "ticket_news_tracker_tracker_watches_tracker_fk" FOREIGN KEY ("tracker") REFERENCES "public"."tracker_watches"("tracker") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "notes_seq_index" ON "notes" USING btree ("seq");--> statement-breakpoint
CREATE INDEX "notes_owner_seq_index" ON "notes" USING btree ("owner","seq");--> statement-breakpoint
CREATE INDEX "notes_author_id_seq_index" ON "notes" USING btree ("author_id","seq");--> statement-breakpoint
CREATE INDEX "notes_created_at_index" ON "notes" USING btree ("created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "notes_key_index" ON "notes" USING btree ("key");--> statement-breakpoint
CREATE INDEX "notes_text_index" ON "notes" USING btree (md5("text"));--> statement-breakpoint
CREATE INDEX "notes_terms_index" ON "notes" USING gin ("terms") WITH (fastupdate=false);--> statement-breakpoint
CREATE UNIQUE INDEX "schedules_key_index" ON "schedules" USING btree ("key");--> statement-breakpoint
CREATE INDEX "schedules_owner_id_index" ON "schedules" USING btree ("owner_id");--> statement-breakpoint
CREATE INDEX "firings_trigger_key_started_at_index" ON "firings" USING btree ("trigger","key","started_at");--> statement-breakpoint
CREATE INDEX "firings_trigger_started_at_index" ON "firings" USING btree ("trigger","started_at");--> statement-breakpoint
CREATE INDEX "firings_run_id_index" ON "firings" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "conversations_in_console" ON "conversations" USING btree (substr(thread, strpos(thread, ' ') + 1),"active_at") WHERE channel = 'web';