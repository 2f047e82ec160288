CREATE TABLE "lists" (
	"id" uuid PRIMARY KEY NOT NULL,
	"code" text NOT NULL,
	"run_id" uuid NOT NULL,
	"wait_ids" json NOT NULL
);
--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "notice" text;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "list_id" uuid;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "list_id" uuid;--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "line" integer;--> statement-breakpoint
ALTER TABLE "lists" ADD CONSTRAINT "lists_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "lists_code_index" ON "lists" USING btree ("code");--> statement-breakpoint
CREATE INDEX "lists_run_id_index" ON "lists" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "waits_open_list" ON "waits" USING btree ("list_id","line") WHERE verdict is null and list_id is not null;