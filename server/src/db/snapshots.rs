//! Frozen pages, and the runs behind them.

use jiff::civil::Date;
use uuid::Uuid;

use super::error::{Result, parse_stored};
use super::pool::Db;
use super::reading::Absent;

/// A snapshot's page lists this many of its runs. The API lists all.
const RUNS_ON_THE_PAGE: i32 = 200;

pub(crate) struct NewSnapshot {
    pub(crate) id: String,
    pub(crate) version: i32,
    pub(crate) path: String,
    /// Packed JSON.
    pub(crate) figures: Vec<u8>,
    pub(crate) runs: Vec<Uuid>,
}

pub(crate) struct Snapshot {
    pub(crate) version: i32,
    pub(crate) path: String,
    /// Packed JSON.
    pub(crate) figures: Vec<u8>,
    pub(crate) taken_on: Date,
    /// Empty for format 1, which kept none.
    pub(crate) first_runs: Vec<Uuid>,
    pub(crate) run_count: usize,
}

pub(crate) struct SnapshotRuns {
    pub(crate) path: String,
    pub(crate) taken_on: Date,
    /// `None` for format 1.
    pub(crate) runs: Option<Vec<Uuid>>,
}

pub(crate) struct TouchedSnapshot {
    pub(crate) id: String,
    pub(crate) path: String,
    pub(crate) taken_on: String,
    pub(crate) hidden: bool,
    /// False for format 1, of which it is known only that it was taken after the upload.
    pub(crate) is_certain: bool,
}

impl Db {
    /// Whether it is new.
    pub(crate) async fn store_snapshot(&self, new: &NewSnapshot) -> Result<bool> {
        let insert = sqlx::query!(
            "INSERT INTO snapshots (id, version, path, figures, runs) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
            new.id,
            new.version,
            new.path,
            new.figures,
            &new.runs
        );
        Ok(insert.execute(&self.pool).await?.rows_affected() == 1)
    }

    pub(crate) async fn snapshot(&self, id: &str) -> Result<Result<Snapshot, Absent>> {
        let row = sqlx::query!(
            r#"SELECT version, path, figures, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden,
                      runs[1:$2] AS first_runs, cardinality(runs) AS run_count
               FROM snapshots WHERE id = $1 AND require_withdrawals()"#,
            id,
            RUNS_ON_THE_PAGE
        );
        Ok(match row.fetch_optional(&self.pool).await? {
            None => Err(Absent::Unknown),
            Some(row) if row.hidden => Err(Absent::Hidden),
            Some(row) => Ok(Snapshot {
                version: row.version,
                path: row.path,
                figures: row.figures,
                taken_on: parse_stored(&row.taken_on)?,
                first_runs: row.first_runs.unwrap_or_default(),
                run_count: row.run_count.unwrap_or_default() as usize,
            }),
        })
    }

    pub(crate) async fn snapshot_runs(&self, id: &str) -> Result<Result<SnapshotRuns, Absent>> {
        let row = sqlx::query!(
            r#"SELECT path, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden, runs
               FROM snapshots WHERE id = $1 AND require_withdrawals()"#,
            id
        );
        Ok(match row.fetch_optional(&self.pool).await? {
            None => Err(Absent::Unknown),
            Some(row) if row.hidden => Err(Absent::Hidden),
            Some(row) => {
                let taken_on = parse_stored(&row.taken_on)?;
                Ok(SnapshotRuns { path: row.path, taken_on, runs: row.runs })
            }
        })
    }

    /// The snapshots that rest on any of these runs, oldest first.
    pub(crate) async fn snapshots_touched_by(&self, runs: &[Uuid]) -> Result<Vec<TouchedSnapshot>> {
        let query = sqlx::query_as!(
            TouchedSnapshot,
            r#"SELECT id, path, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden,
                      runs IS NOT NULL AS "is_certain!"
               FROM snapshots
               WHERE runs && $1
                  OR runs IS NULL AND taken_on >= (SELECT min(uploaded_on) FROM runs WHERE id = ANY($1))
               ORDER BY snapshots.taken_on, id"#,
            runs
        );
        Ok(query.fetch_all(&self.pool).await?)
    }
}
