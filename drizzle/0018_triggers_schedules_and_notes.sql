CREATE TABLE "notes" (
	"id" text PRIMARY KEY NOT NULL,
	"seq" bigint GENERATED ALWAYS AS IDENTITY (sequence name "notes_seq_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"owner" text NOT NULL,
	"room" text,
	"address" json,
	"author_id" text NOT NULL,
	"author_name" text NOT NULL,
	"text" text NOT NULL,
	"terms" text[] NOT NULL,
	"key" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "unasked" json;--> statement-breakpoint
CREATE INDEX "notes_owner_seq_index" ON "notes" USING btree ("owner","seq");--> statement-breakpoint
CREATE INDEX "notes_author_id_seq_index" ON "notes" USING btree ("author_id","seq");--> statement-breakpoint
CREATE INDEX "notes_created_at_index" ON "notes" USING btree ("created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "notes_key_index" ON "notes" USING btree ("key");--> statement-breakpoint
CREATE INDEX "notes_text_index" ON "notes" USING btree (md5("text"));--> statement-breakpoint
CREATE INDEX "notes_terms_index" ON "notes" USING gin ("terms") WITH (fastupdate=false);