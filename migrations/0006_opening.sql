-- Only the restore of a dump closes the site, and any record of its withdrawals opens it again.

-- A crash or a failover empties an unlogged table, and so used to close the site.
ALTER TABLE opened SET LOGGED;

-- The database is open if a record was merged into it since it was last restored. It is also open
-- if it is new, or comes from before there were records, and was not restored over a later one.
INSERT INTO opened
SELECT id FROM incarnation
WHERE EXISTS (SELECT FROM withdrawal_records WHERE merged_into = incarnation.id)
   OR NOT EXISTS (SELECT FROM withdrawal_records) AND NOT EXISTS (SELECT FROM opened)
ON CONFLICT DO NOTHING;

DROP TABLE withdrawal_records;
ALTER TABLE moderation_log DROP COLUMN logged;

ALTER TABLE runs ADD COLUMN is_unreadable boolean NOT NULL DEFAULT false;
COMMENT ON COLUMN runs.is_unreadable IS 'private: the row was found damaged, and has not been derived again since';
