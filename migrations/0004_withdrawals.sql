-- What was withdrawn stays withdrawn through a restore, and an imported run names its source.
--
-- `pg_restore --clean` of an older dump leaves the new objects in place, and this migration then
-- runs again. So it replaces what it finds, and no new table or view depends on an older one.

ALTER TABLE runs ADD COLUMN source text;
COMMENT ON COLUMN runs.source IS 'public: where the operator imported it from; null for an upload';

-- A dump holds this view's query and not its row, so every restore draws a new id.
DROP MATERIALIZED VIEW IF EXISTS incarnation;
CREATE MATERIALIZED VIEW incarnation AS SELECT gen_random_uuid() AS id;
COMMENT ON COLUMN incarnation.id IS 'private';

CREATE TABLE IF NOT EXISTS withdrawal_records (
    id uuid PRIMARY KEY,
    place text NOT NULL,
    merged_into uuid
);
COMMENT ON COLUMN withdrawal_records.id IS 'private: nil stands for the log of a server that has no record';
COMMENT ON COLUMN withdrawal_records.place IS 'private: the operator''s host and path';
COMMENT ON COLUMN withdrawal_records.merged_into IS 'private: the last incarnation that has its withdrawals';

-- Unlogged, so that a failover or a point-in-time recovery closes the site as a dump's restore does.
CREATE UNLOGGED TABLE IF NOT EXISTS opened (
    incarnation uuid,
    runs oid DEFAULT to_regclass('runs'),
    PRIMARY KEY (incarnation, runs)
);
COMMENT ON COLUMN opened.incarnation IS 'private: its withdrawals are back';
COMMENT ON COLUMN opened.runs IS 'private: an older dump leaves the incarnation as it is, but replaces this table';

-- Such a dump also brings back the view below without its guard, so what is served calls it again.
CREATE OR REPLACE FUNCTION require_withdrawals() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM opened, incarnation WHERE incarnation = id AND runs = to_regclass('runs')) THEN
        RAISE 'the withdrawals are not back yet' USING ERRCODE = 'OB001';
    END IF;
    RETURN true;
END
$$;

CREATE OR REPLACE VIEW listed_runs AS
SELECT r.id, r.seq, r.machine_id, m.public_id AS machine, m.network, r.measured_on, r.uploaded_on,
       coalesce(r.exclusion, CASE WHEN r.is_copy THEN 'its figures are an exact copy of another run''s' END) AS exclusion,
       r.summary, r.facets, r.digest, r.report, r.figures_hash, r.linkable, r.source
FROM runs r
JOIN machines m ON m.id = r.machine_id
WHERE (SELECT require_withdrawals()) AND NOT r.hidden AND NOT m.hidden
  AND NOT EXISTS (SELECT FROM hidden_networks h WHERE h.network = m.network);

-- A machine that a restore has lost comes back under a new id. This recognises it.
CREATE OR REPLACE FUNCTION fingerprint_of(key_hash bytea, slug text, core_kind text, platform text)
RETURNS text LANGUAGE sql IMMUTABLE
AS $$ SELECT encode(sha256(key_hash || convert_to(slug || ' ' || core_kind || ' ' || platform, 'UTF8')), 'hex') $$;
CREATE INDEX ON machines (fingerprint_of(key_hash, slug, core_kind, platform));

ALTER TABLE moderation_log ADD COLUMN fingerprint text;
CREATE INDEX ON moderation_log (kind, target, at);
CREATE INDEX ON moderation_log (fingerprint) WHERE fingerprint IS NOT NULL;
COMMENT ON COLUMN moderation_log.fingerprint IS 'private: of a hidden machine, until it is restored';

-- At the time of the hide itself: in an older dump, a later time would outrank a restore made since.
INSERT INTO moderation_log (at, action, kind, target, reason, logged, fingerprint)
SELECT coalesce((SELECT max(at) FROM moderation_log WHERE kind = 'machine' AND target = public_id::text), 'epoch'),
       'hide', 'machine', public_id::text, 'hidden before the upgrade', true,
       fingerprint_of(key_hash, slug, core_kind, platform)
FROM machines WHERE hidden;

-- A hide does not need its subject to be stored: it takes hold when that arrives.
CREATE OR REPLACE FUNCTION arrive_hidden() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.hidden := NEW.hidden OR coalesce((
        SELECT action = 'hide' FROM moderation_log WHERE kind = TG_ARGV[0] AND target = NEW.id::text
        ORDER BY at DESC, action LIMIT 1), false);
    RETURN NEW;
END
$$;
CREATE TRIGGER arrive_hidden BEFORE INSERT ON runs
    FOR EACH ROW EXECUTE FUNCTION arrive_hidden('run');
CREATE TRIGGER arrive_hidden BEFORE INSERT ON snapshots
    FOR EACH ROW EXECUTE FUNCTION arrive_hidden('snapshot');

CREATE OR REPLACE FUNCTION machine_arrives_hidden() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.hidden := NEW.hidden OR EXISTS (
        SELECT FROM moderation_log
        WHERE fingerprint = fingerprint_of(NEW.key_hash, NEW.slug, NEW.core_kind, NEW.platform));
    RETURN NEW;
END
$$;
CREATE TRIGGER arrive_hidden BEFORE INSERT ON machines
    FOR EACH ROW EXECUTE FUNCTION machine_arrives_hidden();
