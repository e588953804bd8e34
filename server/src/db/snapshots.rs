//! Frozen pages, and the runs behind them.

use futures_util::TryStreamExt;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::error::{Result, in_time};
use super::pool::Db;
use super::reading::Absent;
use super::run_numbers::RunNumbers;

pub(crate) struct NewSnapshot {
    pub(crate) id: String,
    /// The live page.
    pub(crate) path: String,
    pub(crate) taken_on: String,
    pub(crate) files: Vec<u8>,
    /// The `seq` of each run behind it.
    pub(crate) run_numbers: Vec<i64>,
}

/// One of format 1, 2 or 3, as it was stored.
pub(crate) struct OldSnapshot {
    pub(crate) id: String,
    pub(crate) version: i32,
    pub(crate) path: String,
    pub(crate) taken_on: String,
    pub(crate) figures: Vec<u8>,
    pub(crate) runs: Vec<Uuid>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Snapshot)]
pub(crate) struct SnapshotOrigin {
    /// The live page that it was taken from.
    path: String,
    taken_on: String,
    /// The ids of all the runs behind it. Some may have been deleted or hidden since. Null for the
    /// earliest snapshots, which kept none.
    runs: Option<Vec<Uuid>>,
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
    /// Returns whether it is new.
    pub(crate) async fn store_snapshot(&self, new: &NewSnapshot) -> Result<bool> {
        let insert = sqlx::query!(
            "INSERT INTO snapshots (id, version, path, taken_on, files, run_numbers)
             VALUES ($1, 4, $2, $3::text::date, $4, $5) ON CONFLICT DO NOTHING",
            new.id,
            new.path,
            new.taken_on,
            new.files,
            RunNumbers::of(&new.run_numbers).pack()
        );
        Ok(insert.execute(&self.pool).await?.rows_affected() == 1)
    }

    /// The files are `None` for an old snapshot that has not been converted yet.
    pub(crate) async fn snapshot_files(&self, id: &str) -> Result<Result<Option<Vec<u8>>, Absent>> {
        let row = sqlx::query!(
            "SELECT files, hidden FROM snapshots WHERE id = $1 AND require_withdrawals()",
            id
        );
        Ok(match row.fetch_optional(&self.pool).await? {
            None => Err(Absent::Unknown),
            Some(row) if row.hidden => Err(Absent::Hidden),
            Some(row) => Ok(row.files),
        })
    }

    pub(crate) async fn snapshot_origin(&self, id: &str) -> Result<Result<SnapshotOrigin, Absent>> {
        let row = sqlx::query!(
            r#"SELECT path, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden, runs, run_numbers
               FROM snapshots WHERE id = $1 AND require_withdrawals()"#,
            id
        );
        let row = match row.fetch_optional(&self.pool).await? {
            None => return Ok(Err(Absent::Unknown)),
            Some(row) if row.hidden => return Ok(Err(Absent::Hidden)),
            Some(row) => row,
        };
        let runs = match row.run_numbers {
            Some(packed) => Some(self.ids_of(&RunNumbers::unpack(&packed)?).await?),
            None => row.runs,
        };
        Ok(Ok(SnapshotOrigin { path: row.path, taken_on: row.taken_on, runs }))
    }

    async fn ids_of(&self, numbers: &RunNumbers) -> Result<Vec<Uuid>> {
        let numbers = numbers.to_vec();
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id!"
               FROM (SELECT seq, id FROM runs UNION ALL SELECT seq, id FROM deleted_run_numbers) AS ever
               JOIN unnest($1::bigint[]) AS wanted (seq) USING (seq) ORDER BY id"#,
            &numbers
        );
        Ok(ids.fetch_all(&self.pool).await?)
    }

    /// The snapshots that rest on any of these runs, oldest first.
    pub(crate) async fn snapshots_touched_by(&self, runs: &[Uuid]) -> Result<Vec<TouchedSnapshot>> {
        let numbers = sqlx::query_scalar!(
            r#"SELECT seq AS "seq!"
               FROM (SELECT seq, id FROM runs UNION ALL SELECT seq, id FROM deleted_run_numbers) AS ever
               WHERE id = ANY($1)"#,
            runs
        );
        let numbers = numbers.fetch_all(&self.pool).await?;
        let candidates = sqlx::query!(
            r#"SELECT id, version, path, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", hidden, run_numbers
               FROM snapshots
               WHERE run_numbers IS NOT NULL OR runs && $1
                  OR version = 1 AND taken_on >= (SELECT min(uploaded_on) FROM runs WHERE id = ANY($1))
               ORDER BY snapshots.taken_on, id"#,
            runs
        );
        let (mut candidates, mut touched) = (candidates.fetch(&self.pool), Vec::new());
        while let Some(row) = candidates.try_next().await? {
            let behind_it = row.run_numbers.as_deref().map(RunNumbers::unpack).transpose()?;
            if behind_it.is_none_or(|own| numbers.iter().any(|&number| own.contains(number))) {
                touched.push(TouchedSnapshot {
                    id: row.id,
                    path: row.path,
                    taken_on: row.taken_on,
                    hidden: row.hidden,
                    is_certain: row.version > 1,
                });
            }
        }
        Ok(touched)
    }

    pub(crate) async fn snapshots_without_files(&self) -> Result<Vec<String>> {
        let ids = sqlx::query_scalar!("SELECT id FROM snapshots WHERE files IS NULL");
        in_time(ids.fetch_all(&self.pool)).await
    }

    pub(crate) async fn old_snapshot(&self, id: &str) -> Result<OldSnapshot> {
        let row = sqlx::query_as!(
            OldSnapshot,
            r#"SELECT id, version, path, to_char(taken_on, 'YYYY-MM-DD') AS "taken_on!", figures,
                      coalesce(runs, '{}') AS "runs!"
               FROM snapshots WHERE id = $1"#,
            id
        );
        Ok(row.fetch_one(&self.pool).await?)
    }

    /// Does nothing if another replica was quicker.
    pub(crate) async fn add_snapshot_files(&self, id: &str, files: &[u8]) -> Result<()> {
        sqlx::query!("UPDATE snapshots SET files = $2 WHERE id = $1 AND files IS NULL", id, files)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
