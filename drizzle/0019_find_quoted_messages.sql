ALTER TABLE "outbox" ADD COLUMN "quoted_as" text;--> statement-breakpoint
CREATE INDEX "outbox_quoted_as_index" ON "outbox" USING btree ("quoted_as") WHERE "outbox"."quoted_as" is not null;