-- A snapshot stores its finished files, and names the runs behind it by their numbers.
--
-- The server makes the files of older snapshots when it starts. Their figures stay as they are.

ALTER TABLE snapshots ADD COLUMN files bytea, ADD COLUMN run_numbers bytea, ALTER figures SET DEFAULT '';
CREATE INDEX ON snapshots (id) WHERE files IS NULL;
COMMENT ON COLUMN snapshots.files IS 'public: JSON in zstd, never rewritten; null until an older snapshot is converted';
COMMENT ON COLUMN snapshots.run_numbers IS 'public: a bit for each runs.seq behind it, in zstd; null before version 4';
COMMENT ON COLUMN snapshots.figures IS 'public: JSON in zstd, never rewritten; empty from version 4';
COMMENT ON COLUMN snapshots.runs IS 'public: the ids of the runs behind it, sorted; only in versions 2 and 3';

-- A snapshot still lists a run after its deletion, so the run's number must outlast its row.
--
-- `pg_restore --clean` of an older dump leaves this table in place, and this migration then runs
-- again. The numbers in it are those of the database that was replaced, so it starts empty.
DROP TABLE IF EXISTS deleted_run_numbers;
CREATE TABLE deleted_run_numbers (seq bigint PRIMARY KEY, id uuid NOT NULL);
COMMENT ON COLUMN deleted_run_numbers.seq IS 'public: only as the order of lists';
COMMENT ON COLUMN deleted_run_numbers.id IS 'public';

CREATE OR REPLACE FUNCTION keep_run_number() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deleted_run_numbers VALUES (OLD.seq, OLD.id);
    RETURN NULL;
END
$$;
CREATE TRIGGER keep_run_number AFTER DELETE ON runs FOR EACH ROW EXECUTE FUNCTION keep_run_number();
