-- A new column, since changing the old one's type would rewrite the whole table.
ALTER TABLE "calls" RENAME COLUMN "notice" TO "notice_text";--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "notice" json;--> statement-breakpoint
UPDATE "calls" SET "notice" = CASE WHEN "notice_text" = '' THEN json_build_object('kind', 'mention')
  ELSE json_build_object('kind', 'news', 'markdown', "notice_text") END WHERE "notice_text" IS NOT NULL;--> statement-breakpoint
ALTER TABLE "calls" DROP COLUMN "notice_text";--> statement-breakpoint
ALTER TABLE "waits" ADD COLUMN "left_out" boolean DEFAULT false NOT NULL;--> statement-breakpoint
UPDATE "waits" SET "left_out" = true WHERE "list_id" IS NOT NULL AND "reason" IN ('Left out', '已排除');
