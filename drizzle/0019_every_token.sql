ALTER TABLE "runs" ADD COLUMN "other_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "runs" ADD COLUMN "other_cached_tokens" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "cached_tokens" integer;--> statement-breakpoint

-- The console's figures, which 0013 explains, gain the cached tokens and those that belong to no turn.
ALTER TABLE "run_totals" ADD COLUMN cached_tokens bigint DEFAULT 0;--> statement-breakpoint
ALTER TABLE "run_changes" ADD COLUMN cached_tokens bigint DEFAULT 0;--> statement-breakpoint
CREATE OR REPLACE VIEW "run_figures" AS TABLE "run_totals" UNION ALL TABLE "run_changes";--> statement-breakpoint
DROP FUNCTION "share_of";--> statement-breakpoint
-- `tokens` and `cached` are those of its turns, and come with their sign.
CREATE FUNCTION "share_of"(run runs, times integer, tokens bigint, cached bigint) RETURNS SETOF run_totals LANGUAGE sql STABLE AS $$
  SELECT skill, to_timestamp(floor(date_part('epoch', run.created_at) / seconds) * seconds), times,
    CASE run."end" WHEN 'failed' THEN times ELSE 0 END, CASE run."end" WHEN 'handed_off' THEN times ELSE 0 END,
    CASE WHEN NOT run.helpful THEN times ELSE 0 END,
    CASE skill WHEN '' THEN coalesce(tokens, 0) + times * run.other_tokens ELSE 0 END,
    CASE skill WHEN '' THEN coalesce(cached, 0) + times * run.other_cached_tokens ELSE 0 END
  FROM (VALUES ('', 900), (nullif(run.skill, ''), 86400)) grain (skill, seconds) WHERE skill IS NOT NULL
$$;--> statement-breakpoint
CREATE OR REPLACE FUNCTION "recount_runs"() RETURNS void LANGUAGE sql AS $$
  TRUNCATE run_totals, run_changes;
  INSERT INTO run_totals
  SELECT s.skill, s.at, sum(s.runs), sum(s.failed), sum(s.handed_off), sum(s.unhelpful), sum(s.tokens), sum(s.cached_tokens)
  FROM runs r LEFT JOIN (
      SELECT run_id, sum(input_tokens + output_tokens) AS tokens, sum(cached_tokens) AS cached FROM turns GROUP BY 1
    ) t ON run_id = r.id,
    share_of(r, 1, t.tokens, t.cached) s
  GROUP BY 1, 2 ORDER BY 1, 2;
$$;--> statement-breakpoint
CREATE OR REPLACE FUNCTION "fold_run_changes"() RETURNS void LANGUAGE sql AS $$
  WITH moved AS (DELETE FROM run_changes RETURNING *)
  INSERT INTO run_totals AS t
  SELECT skill, at, sum(runs), sum(failed), sum(handed_off), sum(unhelpful), sum(tokens), sum(cached_tokens)
  FROM moved GROUP BY 1, 2
  ON CONFLICT (skill, at) DO UPDATE SET runs = t.runs + excluded.runs, failed = t.failed + excluded.failed,
    handed_off = t.handed_off + excluded.handed_off, unhelpful = t.unhelpful + excluded.unhelpful,
    tokens = t.tokens + excluded.tokens, cached_tokens = t.cached_tokens + excluded.cached_tokens;
$$;--> statement-breakpoint
CREATE OR REPLACE FUNCTION "count_run"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  spent bigint;
  cached bigint;
BEGIN
  IF TG_OP = 'DELETE' OR OLD.created_at <> NEW.created_at THEN
    SELECT sum(input_tokens + output_tokens), sum(cached_tokens) INTO spent, cached FROM turns WHERE run_id = OLD.id;
  END IF;
  IF TG_OP <> 'INSERT' THEN INSERT INTO run_changes SELECT * FROM share_of(OLD, -1, -spent, -cached); END IF;
  IF TG_OP <> 'DELETE' THEN INSERT INTO run_changes SELECT * FROM share_of(NEW, 1, spent, cached); END IF;
  -- One transaction at a time, and once in each: a long one would read its own dead rows again and again.
  IF random() < 0.005 AND current_setting('deskhand.folded', true) IS DISTINCT FROM 'yes' THEN
    PERFORM set_config('deskhand.folded', 'yes', true);
    IF pg_try_advisory_xact_lock(hashtext('run_totals')) THEN PERFORM fold_run_changes(); END IF;
  END IF;
  RETURN OLD;
END
$$;--> statement-breakpoint
CREATE OR REPLACE FUNCTION "count_turn"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO run_changes SELECT s.* FROM runs r, share_of(r, 0, NEW.input_tokens + NEW.output_tokens, NEW.cached_tokens) s
  WHERE r.id = NEW.run_id AND s.skill = '';
  RETURN NULL;
END
$$;--> statement-breakpoint
DROP TRIGGER "run_changed" ON "runs";--> statement-breakpoint
CREATE TRIGGER "run_changed" AFTER UPDATE ON "runs" FOR EACH ROW
  WHEN ((OLD.skill, OLD."end", OLD.helpful, OLD.created_at, OLD.other_tokens)
    IS DISTINCT FROM (NEW.skill, NEW."end", NEW.helpful, NEW.created_at, NEW.other_tokens))
  EXECUTE FUNCTION "count_run"();
