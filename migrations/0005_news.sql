-- The feed's entries, so that their ids outlast the runs that led to them. None names a run.
CREATE TABLE IF NOT EXISTS news (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    seq bigint GENERATED ALWAYS AS IDENTITY,
    subject text NOT NULL,
    number integer NOT NULL,
    standings text NOT NULL,
    family text,
    path text NOT NULL,
    title text NOT NULL,
    summary text NOT NULL,
    announced_on date NOT NULL DEFAULT (now() AT TIME ZONE 'UTC')::date,
    UNIQUE (subject, number)
);
COMMENT ON COLUMN news.id IS 'public: random, and so never used again';
COMMENT ON COLUMN news.seq IS 'public: only as the order of the feed';
COMMENT ON COLUMN news.subject IS 'public: a stepping or a libc build, and a platform';
COMMENT ON COLUMN news.number IS 'public: counts the entries of its subject, so that only one server adds the next';
COMMENT ON COLUMN news.standings IS 'public: JSON, with the word and the confidence of each verdict';
COMMENT ON COLUMN news.family IS 'public: null for a libc build';
COMMENT ON COLUMN news.path IS 'public: the live page';
COMMENT ON COLUMN news.title IS 'public';
COMMENT ON COLUMN news.summary IS 'public';
COMMENT ON COLUMN news.announced_on IS 'public';
