CREATE TABLE "ticket_changes" (
	"idempotency_key" text PRIMARY KEY NOT NULL,
	"ticket_id" text NOT NULL,
	"user_id" text NOT NULL,
	"result" jsonb NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE INDEX "tickets_parent_index" ON "tickets" USING btree ("parent");--> statement-breakpoint
CREATE INDEX "tickets_lower_id_index" ON "tickets" USING btree (lower("id"));