CREATE TABLE "contents" (
	"run_id" uuid NOT NULL,
	"id" text NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"size" integer NOT NULL,
	"personal" boolean DEFAULT false NOT NULL,
	"packed" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "contents_run_id_id_pk" PRIMARY KEY("run_id","id")
);
--> statement-breakpoint
CREATE TABLE "lists" (
	"id" uuid PRIMARY KEY NOT NULL,
	"code" text NOT NULL,
	"run_id" uuid NOT NULL,
	"wait_ids" json NOT NULL
);
--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "notice" json;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "list_id" uuid;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "quoted_as" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "follow_up" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "ended_waits" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "owed" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "workbook" text;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "answer" json;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "list_id" uuid;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "line" integer;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "left_out" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "contents" ADD CONSTRAINT "contents_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "lists" ADD CONSTRAINT "lists_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "contents_pictures" ON "contents" USING btree ("created_at") WHERE "contents"."kind" = 'picture';--> statement-breakpoint
CREATE UNIQUE INDEX "lists_code_index" ON "lists" USING btree ("code");--> statement-breakpoint
CREATE INDEX "lists_run_id_index" ON "lists" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "outbox_quoted_as_index" ON "outbox" USING btree ("quoted_as") WHERE "outbox"."quoted_as" is not null;--> statement-breakpoint
CREATE INDEX "waits_open_list" ON "waits" USING btree ("list_id","line") WHERE verdict is null and list_id is not null;