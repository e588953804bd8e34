//! The latest uploads, for the operator alone: hidden runs are among them.

use uuid::Uuid;

use super::error::Result;
use super::pool::Db;

pub(crate) struct RecentRun {
    pub(crate) id: Uuid,
    pub(crate) uploaded_on: String,
    /// All that are stored, this one included.
    pub(crate) runs_from_network: i64,
    pub(crate) hidden: bool,
    pub(crate) is_unreadable: bool,
    pub(crate) exclusion: Option<String>,
    pub(crate) copy_of: Option<Uuid>,
    /// JSON.
    pub(crate) summary: String,
}

impl Db {
    /// The last upload first. Runs that were found damaged are added, however old they are.
    pub(crate) async fn recent_runs(&self, count: u32) -> Result<Vec<RecentRun>> {
        let runs = sqlx::query_as!(
            RecentRun,
            r#"WITH recent AS (
                 SELECT r.id, r.seq, r.uploaded_on, r.exclusion, r.figures_hash, r.summary, r.is_unreadable, m.network
                 FROM runs r JOIN machines m ON m.id = r.machine_id
                 WHERE r.is_unreadable OR r.seq IN (SELECT seq FROM runs ORDER BY seq DESC LIMIT $1)),
               senders AS (
                 SELECT m.network, count(*) AS runs FROM runs r JOIN machines m ON m.id = r.machine_id
                 WHERE m.network IN (SELECT network FROM recent) GROUP BY m.network)
               SELECT r.id, to_char(r.uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!",
                      senders.runs AS "runs_from_network!", r.is_unreadable, r.exclusion, r.summary::text AS "summary!",
                      NOT EXISTS (SELECT FROM listed_runs WHERE id = r.id) AS "hidden!",
                      (SELECT id FROM listed_runs original
                       WHERE original.figures_hash = r.figures_hash AND original.seq < r.seq
                       ORDER BY original.seq LIMIT 1) AS copy_of
               FROM recent r JOIN senders USING (network) ORDER BY r.seq DESC"#,
            i64::from(count)
        );
        Ok(runs.fetch_all(&self.pool).await?)
    }
}
