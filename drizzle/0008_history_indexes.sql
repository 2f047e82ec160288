CREATE INDEX "approvals_decided_at_index" ON "approvals" USING btree ("decided_at") WHERE "approvals"."verdict" = 'approved';--> statement-breakpoint
CREATE INDEX "outbox_unsent" ON "outbox" USING btree ("state") WHERE "outbox"."state" <> 'sent';--> statement-breakpoint
CREATE INDEX "runs_unanswered" ON "runs" USING btree ("end","seq") WHERE "runs"."end" <> 'answered';--> statement-breakpoint
CREATE INDEX "runs_marked" ON "runs" USING btree ("helpful","seq") WHERE "runs"."helpful" is not null;