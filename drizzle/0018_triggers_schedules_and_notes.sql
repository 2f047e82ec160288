CREATE TABLE "notes" (
	"id" text PRIMARY KEY NOT NULL,
	"seq" bigint GENERATED ALWAYS AS IDENTITY (sequence name "notes_seq_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"owner" text NOT NULL,
	"room" text,
	"address" json,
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
	"failures" integer DEFAULT 0 NOT NULL,
	"last_at" timestamp with time zone,
	"last_run_id" uuid,
	"last_status" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"changed_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "unasked" json;--> statement-breakpoint
CREATE INDEX "notes_owner_seq_index" ON "notes" USING btree ("owner","seq");--> statement-breakpoint
CREATE INDEX "notes_author_id_seq_index" ON "notes" USING btree ("author_id","seq");--> statement-breakpoint
CREATE INDEX "notes_created_at_index" ON "notes" USING btree ("created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "notes_key_index" ON "notes" USING btree ("key");--> statement-breakpoint
CREATE INDEX "notes_text_index" ON "notes" USING btree (md5("text"));--> statement-breakpoint
CREATE INDEX "notes_terms_index" ON "notes" USING gin ("terms") WITH (fastupdate=false);--> statement-breakpoint
CREATE UNIQUE INDEX "schedules_key_index" ON "schedules" USING btree ("key");--> statement-breakpoint
CREATE INDEX "schedules_owner_id_index" ON "schedules" USING btree ("owner_id");