ALTER TABLE "calls" ADD COLUMN "ms" integer;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "error" text;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "helpful" boolean;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "ms" integer;--> statement-breakpoint
CREATE INDEX "runs_created_at_index" ON "runs" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "runs_seq_index" ON "runs" USING btree ("seq");