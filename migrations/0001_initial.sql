-- Every column's comment starts with "public" or "private". Private ones never leave the database.

CREATE TABLE secrets (
    name text PRIMARY KEY,
    value bytea NOT NULL
);
COMMENT ON COLUMN secrets.name IS 'private';
COMMENT ON COLUMN secrets.value IS 'private: keys the hashes of networks';

CREATE TABLE machines (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    key_hash bytea NOT NULL,
    slug text NOT NULL,
    core_kind text NOT NULL,
    platform text NOT NULL,
    network bigint NOT NULL,
    hidden boolean NOT NULL DEFAULT false,
    UNIQUE (key_hash, slug, core_kind, platform)
);
COMMENT ON COLUMN machines.id IS 'private';
COMMENT ON COLUMN machines.public_id IS 'public: random';
COMMENT ON COLUMN machines.key_hash IS 'private';
COMMENT ON COLUMN machines.slug IS 'public';
COMMENT ON COLUMN machines.core_kind IS 'public: empty when all cores are alike';
COMMENT ON COLUMN machines.platform IS 'public';
COMMENT ON COLUMN machines.network IS 'private: keyed hash of the first /24 or /48 that it uploaded from';
COMMENT ON COLUMN machines.hidden IS 'private';

CREATE TABLE runs (
    id uuid PRIMARY KEY,
    seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    machine_id bigint NOT NULL REFERENCES machines,
    token_hash bytea NOT NULL,
    measured_on date NOT NULL,
    uploaded_on date NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')::date,
    hidden boolean NOT NULL DEFAULT false,
    figures_hash bytea,
    is_copy boolean NOT NULL,
    report bytea NOT NULL,
    exclusion text,
    summary json NOT NULL,
    facets json NOT NULL,
    digest bytea NOT NULL
);
CREATE INDEX ON runs (machine_id);
CREATE INDEX ON runs (figures_hash);
-- Both are compressed already.
ALTER TABLE runs ALTER report SET STORAGE EXTERNAL, ALTER digest SET STORAGE EXTERNAL;
COMMENT ON COLUMN runs.id IS 'public';
COMMENT ON COLUMN runs.seq IS 'public: only as the order of lists';
COMMENT ON COLUMN runs.machine_id IS 'private';
COMMENT ON COLUMN runs.token_hash IS 'private';
COMMENT ON COLUMN runs.measured_on IS 'public';
COMMENT ON COLUMN runs.uploaded_on IS 'public';
COMMENT ON COLUMN runs.hidden IS 'public';
COMMENT ON COLUMN runs.figures_hash IS 'private: null for a run without figures';
COMMENT ON COLUMN runs.is_copy IS 'public: an earlier run had the same figures';
COMMENT ON COLUMN runs.report IS 'public: JSON in zstd; the four columns after it are derived from it';
COMMENT ON COLUMN runs.exclusion IS 'public: why the report cannot count';
COMMENT ON COLUMN runs.summary IS 'public';
COMMENT ON COLUMN runs.facets IS 'public: the facts that cohorts are split by';
COMMENT ON COLUMN runs.digest IS 'public: what the charts of a cohort need';

CREATE TABLE deleted_runs (id uuid PRIMARY KEY);
COMMENT ON COLUMN deleted_runs.id IS 'public: answers 410';

CREATE TABLE hidden_networks (network bigint PRIMARY KEY);
COMMENT ON COLUMN hidden_networks.network IS 'private';

CREATE TABLE snapshots (
    id text PRIMARY KEY,
    version integer NOT NULL,
    path text NOT NULL,
    figures bytea NOT NULL,
    taken_on date NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')::date,
    hidden boolean NOT NULL DEFAULT false
);
COMMENT ON COLUMN snapshots.id IS 'public: a hash of the version, path and figures';
COMMENT ON COLUMN snapshots.version IS 'public: the layout of the figures';
COMMENT ON COLUMN snapshots.path IS 'public: the live page';
COMMENT ON COLUMN snapshots.figures IS 'public: JSON in zstd, never rewritten';
COMMENT ON COLUMN snapshots.taken_on IS 'public';
COMMENT ON COLUMN snapshots.hidden IS 'public';

CREATE TABLE moderation_log (
    at timestamptz NOT NULL DEFAULT now(),
    action text NOT NULL,
    kind text NOT NULL,
    target text NOT NULL,
    reason text NOT NULL
);
COMMENT ON COLUMN moderation_log.at IS 'private';
COMMENT ON COLUMN moderation_log.action IS 'private';
COMMENT ON COLUMN moderation_log.kind IS 'private';
COMMENT ON COLUMN moderation_log.target IS 'private';
COMMENT ON COLUMN moderation_log.reason IS 'private';

-- Unlogged tables cost no fsync, and a crash empties them.

CREATE UNLOGGED TABLE rate_limits (
    bucket bigint PRIMARY KEY,
    used integer NOT NULL,
    resets_at timestamptz NOT NULL
);
COMMENT ON COLUMN rate_limits.bucket IS 'private: keyed hash of an action and a network';
COMMENT ON COLUMN rate_limits.used IS 'private';
COMMENT ON COLUMN rate_limits.resets_at IS 'private';

-- Each server follows this log to keep its index of runs current.
CREATE UNLOGGED TABLE changes (
    run_id uuid,
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON changes (xid);
COMMENT ON COLUMN changes.run_id IS 'private: null means that anything may have changed';
COMMENT ON COLUMN changes.xid IS 'private';
COMMENT ON COLUMN changes.at IS 'private: the row goes after an hour';

-- A new value tells the servers that a crash or a failover emptied the log.
CREATE UNLOGGED TABLE change_epoch (epoch uuid NOT NULL DEFAULT gen_random_uuid());
CREATE UNIQUE INDEX ON change_epoch ((true));
COMMENT ON COLUMN change_epoch.epoch IS 'private';

CREATE FUNCTION log_run_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changes (run_id) VALUES (coalesce(NEW.id, OLD.id));
    RETURN NULL;
END
$$;
CREATE TRIGGER log_change AFTER INSERT OR UPDATE OR DELETE ON runs
    FOR EACH ROW EXECUTE FUNCTION log_run_change();

-- The runs that no operator has hidden, and why one does not count.
CREATE VIEW listed_runs AS
SELECT r.id, r.seq, r.machine_id, m.public_id AS machine, m.network, r.measured_on, r.uploaded_on,
       coalesce(r.exclusion, CASE WHEN r.is_copy THEN 'its figures are an exact copy of another run''s' END) AS exclusion,
       r.summary, r.facets, r.digest, r.report
FROM runs r
JOIN machines m ON m.id = r.machine_id
WHERE NOT r.hidden AND NOT m.hidden
  AND NOT EXISTS (SELECT FROM hidden_networks h WHERE h.network = m.network);
