//! Reads every listed run's summary, without its report.

use uuid::Uuid;

use super::error::Result;
use super::pool::Db;

const BATCH: i64 = 200;

pub(crate) struct SummarisedRun {
    pub(crate) seq: i64,
    pub(crate) id: Uuid,
    pub(crate) machine: Uuid,
    pub(crate) measured_on: String,
    pub(crate) uploaded_on: String,
    pub(crate) exclusion: Option<String>,
    pub(crate) source: Option<String>,
    /// JSON.
    pub(crate) summary: String,
}

impl Db {
    /// The next batch in order of upload; empty at the end.
    pub(crate) async fn summaries_after(&self, seq: i64) -> Result<Vec<SummarisedRun>> {
        let runs = sqlx::query_as!(
            SummarisedRun,
            r#"SELECT seq AS "seq!", id AS "id!", machine AS "machine!", exclusion, source, summary::text AS "summary!",
                      to_char(measured_on, 'YYYY-MM-DD') AS "measured_on!",
                      to_char(uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!"
               FROM listed_runs WHERE seq > $1 AND (SELECT require_withdrawals()) ORDER BY seq LIMIT $2"#,
            seq,
            BATCH
        );
        Ok(runs.fetch_all(&self.pool).await?)
    }
}
