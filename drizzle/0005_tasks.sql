CREATE TABLE "tasks" (
	"id" text PRIMARY KEY NOT NULL,
	"call_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"user_id" text NOT NULL,
	"skill" text,
	"tool" text NOT NULL,
	"args" json NOT NULL,
	"state" text DEFAULT 'running' NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"text" text,
	"markdown" text,
	"file_name" text,
	"packed_file" text,
	"posted" boolean DEFAULT false NOT NULL,
	"collected" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp with time zone
);
--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "task_id" text;--> statement-breakpoint
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "tasks_call_id_index" ON "tasks" USING btree ("call_id");--> statement-breakpoint
CREATE INDEX "tasks_run_id_index" ON "tasks" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "tasks_user_id_index" ON "tasks" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "tasks_with_file" ON "tasks" USING btree ("ended_at") WHERE "tasks"."packed_file" is not null;