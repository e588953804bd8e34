//! The log of changes, and the rows of the index that follows it.

use uuid::Uuid;

use super::error::{Result, in_time, parse_stored, unreadable};
use super::pool::Db;
use crate::cohort::Listing;

const BATCH: usize = 2000;
/// Past this many changed runs, loading everything is no dearer.
const MOST_CHANGES: usize = 5 * BATCH;

/// Commits do not arrive in the order of any counter. So a position is a snapshot, and what is new
/// is whatever that snapshot could not see.
pub(crate) struct LogPosition {
    epoch: Option<Uuid>,
    snapshot: String,
}

pub(crate) enum Changes {
    Runs(Vec<Uuid>),
    Everything,
}

struct ListingRow {
    id: Uuid,
    seq: i64,
    machine_id: i64,
    network: i64,
    measured_on: String,
    uploaded_on: String,
    counts: bool,
    summary: String,
    facets: String,
}

impl Db {
    pub(crate) async fn changes(
        &self,
        since: Option<&LogPosition>,
    ) -> Result<(LogPosition, Changes)> {
        let query = sqlx::query!(
            r#"WITH new_epoch AS (
                 INSERT INTO change_epoch SELECT WHERE NOT EXISTS (SELECT FROM change_epoch)
                 ON CONFLICT DO NOTHING RETURNING epoch)
               SELECT coalesce((SELECT epoch FROM change_epoch), (SELECT epoch FROM new_epoch)) AS epoch,
                      pg_current_snapshot()::text AS "snapshot!",
                      pg_snapshot_xmax(pg_current_snapshot()) < pg_snapshot_xmax(seen) AS rewound,
                      array(SELECT DISTINCT run_id FROM changes
                            WHERE xid >= pg_snapshot_xmin(seen)
                              AND xid < pg_snapshot_xmax(pg_current_snapshot())
                              AND NOT pg_visible_in_snapshot(xid, seen)) AS "runs!: Vec<Option<Uuid>>"
               FROM (SELECT $1::text::pg_snapshot AS seen) AS since"#,
            since.map(|position| position.snapshot.as_str())
        );
        let now = in_time(query.fetch_one(&self.pool)).await?;
        let continues = now.epoch.is_some()
            && since.is_some_and(|position| position.epoch == now.epoch)
            && now.rewound == Some(false);
        let runs: Option<Vec<_>> = now.runs.into_iter().collect();
        let changes = runs
            .filter(|runs| continues && runs.len() <= MOST_CHANGES)
            .map_or(Changes::Everything, Changes::Runs);
        Ok((LogPosition { epoch: now.epoch, snapshot: now.snapshot }, changes))
    }

    /// Those of these runs that are listed.
    pub(crate) async fn listings(&self, ids: &[Uuid]) -> Result<Vec<Listing>> {
        let query = sqlx::query_as!(
            ListingRow,
            r#"SELECT id AS "id!", seq AS "seq!", machine_id AS "machine_id!", network AS "network!",
                      to_char(measured_on, 'YYYY-MM-DD') AS "measured_on!", to_char(uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!",
                      exclusion IS NULL AS "counts!", summary::text AS "summary!", facets::text AS "facets!"
               FROM listed_runs WHERE id = ANY($1) AND (SELECT require_withdrawals())"#,
            ids
        );
        Ok(self.readable(&in_time(query.fetch_all(&self.pool)).await?))
    }

    /// The next batch in order of upload, and where it ended; `None` at the end.
    pub(crate) async fn listings_after(&self, seq: i64) -> Result<Option<(Vec<Listing>, i64)>> {
        let query = sqlx::query_as!(
            ListingRow,
            r#"SELECT id AS "id!", seq AS "seq!", machine_id AS "machine_id!", network AS "network!",
                      to_char(measured_on, 'YYYY-MM-DD') AS "measured_on!", to_char(uploaded_on, 'YYYY-MM-DD') AS "uploaded_on!",
                      exclusion IS NULL AS "counts!", summary::text AS "summary!", facets::text AS "facets!"
               FROM listed_runs WHERE seq > $1 AND (SELECT require_withdrawals()) ORDER BY seq LIMIT $2"#,
            seq,
            BATCH as i64
        );
        let rows = in_time(query.fetch_all(&self.pool)).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        Ok(Some((self.readable(&rows), last.seq)))
    }

    /// One unreadable row must not take every page down. It is left out until it has been derived
    /// again, which comes back through the log of changes.
    fn readable(&self, rows: &[ListingRow]) -> Vec<Listing> {
        let read = |row: &ListingRow| row.listing().inspect_err(|_| self.note_damaged(row.id)).ok();
        rows.iter().filter_map(read).collect()
    }
}

impl ListingRow {
    fn listing(&self) -> Result<Listing> {
        Ok(Listing {
            id: self.id,
            seq: self.seq,
            machine: self.machine_id,
            network: self.network,
            measured_on: parse_stored(&self.measured_on)?,
            uploaded_on: parse_stored(&self.uploaded_on)?,
            counts: self.counts,
            summary: serde_json::from_str(&self.summary).map_err(unreadable)?,
            facets: serde_json::from_str(&self.facets).map_err(unreadable)?,
        })
    }
}
