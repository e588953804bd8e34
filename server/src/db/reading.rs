//! Reads runs. Everything public comes through the view `listed_runs`.

use std::collections::HashMap;

use uuid::Uuid;

use super::error::Result;
use super::pool::Db;

/// A batch of reports ends at this many, or with the one that takes it past [`BATCH_BYTES`].
const BATCH_REPORTS: i64 = 16;
const BATCH_BYTES: i64 = 1 << 20;
const BATCH_WITHOUT_REPORTS: i64 = 200;

pub(crate) struct PublicRun {
    pub(crate) seq: i64,
    pub(crate) id: Uuid,
    pub(crate) machine: Uuid,
    pub(crate) measured_on: String,
    pub(crate) uploaded_on: String,
    /// Where the operator imported it from. `None` for an upload.
    pub(crate) source: Option<String>,
    pub(crate) exclusion: Option<String>,
    /// JSON.
    pub(crate) summary: String,
    /// Packed JSON.
    pub(crate) report: Vec<u8>,
}

pub(crate) struct StoredSummary {
    pub(crate) id: Uuid,
    pub(crate) exclusion: Option<String>,
    pub(crate) json: String,
}

/// Why there is nothing to show.
pub(crate) enum Absent {
    Unknown,
    Hidden,
    Deleted,
}

impl Db {
    pub(crate) async fn run(&self, id: Uuid) -> Result<Result<PublicRun, Absent>> {
        let run = sqlx::query_as!(
            PublicRun,
            r#"SELECT seq AS "seq!", id AS "id!", machine AS "machine!", exclusion, summary::text AS "summary!",
                      to_char(uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!", source, report AS "report!",
                      to_char(measured_on, 'YYYY-MM-DD') AS "measured_on!"
               FROM listed_runs WHERE id = $1 AND (SELECT require_withdrawals())"#,
            id
        );
        match run.fetch_optional(&self.pool).await? {
            Some(run) => Ok(Ok(run)),
            None => Ok(Err(self.why_absent(id).await?)),
        }
    }

    pub(crate) async fn why_absent(&self, id: Uuid) -> Result<Absent> {
        let found = sqlx::query!(
            r#"SELECT EXISTS (SELECT FROM runs WHERE id = $1) AS "stored!",
                      EXISTS (SELECT FROM deleted_runs WHERE id = $1) AS "deleted!""#,
            id
        );
        let found = found.fetch_one(&self.pool).await?;
        Ok(match (found.stored, found.deleted) {
            (true, _) => Absent::Hidden,
            (_, true) => Absent::Deleted,
            _ => Absent::Unknown,
        })
    }

    /// The next batch in order of upload; empty at the end. Without reports, that field is empty.
    pub(crate) async fn runs_after(&self, seq: i64, with_reports: bool) -> Result<Vec<PublicRun>> {
        let runs = sqlx::query_as!(
            PublicRun,
            r#"SELECT seq AS "seq!", id AS "id!", machine AS "machine!", exclusion, summary::text AS "summary!",
                      to_char(uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!", source, report AS "report!",
                      to_char(measured_on, 'YYYY-MM-DD') AS "measured_on!"
               FROM (SELECT *, sum(octet_length(report)) OVER (ORDER BY seq) - octet_length(report) AS bytes_before
                     FROM (SELECT seq, id, machine, exclusion, summary, measured_on, uploaded_on, source,
                                  CASE WHEN $4 THEN report ELSE '' END AS report
                           FROM listed_runs WHERE seq > $1 AND (SELECT require_withdrawals())
                           ORDER BY seq LIMIT $2) AS next) AS sized
               WHERE bytes_before < $3 ORDER BY seq"#,
            seq,
            if with_reports { BATCH_REPORTS } else { BATCH_WITHOUT_REPORTS },
            BATCH_BYTES,
            with_reports
        );
        Ok(runs.fetch_all(&self.pool).await?)
    }

    pub(crate) async fn digests(&self, ids: &[Uuid]) -> Result<HashMap<Uuid, Vec<u8>>> {
        let rows = sqlx::query!(
            r#"SELECT id AS "id!", digest AS "digest!" FROM listed_runs WHERE id = ANY($1)"#,
            ids
        );
        Ok(rows.fetch_all(&self.pool).await?.into_iter().map(|row| (row.id, row.digest)).collect())
    }

    /// Of those of these runs that are listed, the last upload first.
    pub(crate) async fn summaries(&self, ids: &[Uuid]) -> Result<Vec<StoredSummary>> {
        let summaries = sqlx::query_as!(
            StoredSummary,
            r#"SELECT id AS "id!", exclusion, summary::text AS "json!"
               FROM listed_runs WHERE id = ANY($1) AND (SELECT require_withdrawals()) ORDER BY seq DESC"#,
            ids
        );
        Ok(summaries.fetch_all(&self.pool).await?)
    }
}
