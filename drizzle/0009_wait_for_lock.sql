-- See src/store/locks.ts. The wait is longer than deadlock_timeout, so that a deadlock is still found.
CREATE FUNCTION "wait_for_lock"(name text) RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext(name));
  RETURN true;
EXCEPTION WHEN lock_not_available THEN
  RETURN false;
END
$$;
