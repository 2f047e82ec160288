CREATE TABLE "connection_attempts" (
	"id" text PRIMARY KEY NOT NULL,
	"service" text NOT NULL,
	"user_id" text NOT NULL,
	"user" json NOT NULL,
	"shared" boolean NOT NULL,
	"sealed" text NOT NULL,
	"tries_left" integer,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "grants" (
	"id" uuid PRIMARY KEY NOT NULL,
	"service" text NOT NULL,
	"owner" text NOT NULL,
	"user" json NOT NULL,
	"account" json NOT NULL,
	"scope" text,
	"sealed" text,
	"revision" integer DEFAULT 0 NOT NULL,
	"replaced" uuid,
	"renewer" uuid,
	"renewing_until" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "kept_secrets" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"service" text NOT NULL,
	"name" text NOT NULL,
	"sealed" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "menu" json;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "job" json;--> statement-breakpoint
ALTER TABLE "writes" ADD COLUMN "midway" json;--> statement-breakpoint
ALTER TABLE "writes" ADD COLUMN "held_until" timestamp with time zone;--> statement-breakpoint
CREATE INDEX "connection_attempts_expires_at_index" ON "connection_attempts" USING btree ("expires_at");--> statement-breakpoint
CREATE UNIQUE INDEX "grants_service_owner_index" ON "grants" USING btree ("service","owner");--> statement-breakpoint
CREATE INDEX "writes_held" ON "writes" USING btree ("held_until") WHERE "writes"."held_until" is not null;