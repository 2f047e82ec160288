ALTER TABLE "outbox" ADD COLUMN "refusals" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "way" text DEFAULT 'usual' NOT NULL;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "obstacle" text;--> statement-breakpoint
ALTER TABLE "outbox" ADD COLUMN "notice" boolean DEFAULT false NOT NULL;