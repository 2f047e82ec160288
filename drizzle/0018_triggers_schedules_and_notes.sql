CREATE TABLE "notes" (
	"id" text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "unasked" json;