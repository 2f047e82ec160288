ALTER TABLE "writes" ADD COLUMN "midway" json;--> statement-breakpoint
ALTER TABLE "writes" ADD COLUMN "held_until" timestamp with time zone;--> statement-breakpoint
CREATE INDEX "writes_held" ON "writes" USING btree ("held_until") WHERE "writes"."held_until" is not null;