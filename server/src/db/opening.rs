//! Whether the site is open. A restored database lists no runs until its withdrawals are back.

use uuid::Uuid;

use super::error::{Result, in_time};
use super::pool::Db;
use super::withdrawing::Withdrawing;

/// A record of withdrawals, as the database lists it.
pub(crate) struct KnownRecord {
    pub(crate) id: Uuid,
    pub(crate) place: String,
}

/// Differs once something was withdrawn, or the database was restored.
#[derive(PartialEq)]
pub(crate) struct DbState {
    pub(crate) is_open: bool,
    pub(crate) schema: i64,
    pub(crate) network_secret: Option<Vec<u8>>,
    incarnation: Option<Uuid>,
    /// Of deletions, moderations and records.
    counts: Vec<i64>,
}

impl KnownRecord {
    /// No server can read its own log, so only `reapply` brings this one back.
    pub(crate) fn log() -> Self {
        Self { id: Uuid::nil(), place: "the servers' logs".into() }
    }
}

impl Db {
    pub(crate) async fn state(&self) -> Result<DbState> {
        // Unchecked, since the migrator makes this table and no migration does.
        let schema = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
        let schema = in_time(schema.fetch_one(&self.pool)).await?;
        let state = sqlx::query!(
            r#"SELECT id AS incarnation,
                      EXISTS (SELECT FROM opened WHERE incarnation = id AND runs = to_regclass('runs')) AS "is_open!",
                      (SELECT value FROM secrets WHERE name = 'network') AS network_secret,
                      ARRAY[(SELECT count(*) FROM deleted_runs), (SELECT count(*) FROM moderation_log),
                            (SELECT count(*) FROM withdrawal_records)] AS "counts!"
               FROM incarnation"#
        );
        let state = in_time(state.fetch_one(&self.pool)).await?;
        Ok(DbState {
            is_open: state.is_open,
            schema,
            network_secret: state.network_secret,
            incarnation: state.incarnation,
            counts: state.counts,
        })
    }

    /// For a dump from before there were records: its withdrawals since are in the logs alone.
    pub(crate) async fn await_logs_if_no_record_is_known(&self) -> Result<()> {
        let KnownRecord { id, place } = KnownRecord::log();
        sqlx::query!(
            "INSERT INTO withdrawal_records SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM withdrawal_records)",
            id,
            place
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Whether it holds anything but the runs of `built_in_source`.
    pub(crate) async fn is_in_use(&self, built_in_source: &str) -> Result<bool> {
        let is_in_use = sqlx::query_scalar!(
            r#"SELECT EXISTS (SELECT FROM runs WHERE source IS DISTINCT FROM $1) OR EXISTS (SELECT FROM snapshots)
                   OR EXISTS (SELECT FROM deleted_runs) OR EXISTS (SELECT FROM moderation_log) AS "is_in_use!""#,
            built_in_source
        );
        Ok(is_in_use.fetch_one(&self.pool).await?)
    }
}

impl Withdrawing {
    /// Applying a withdrawal reads the lists. Gives whether the site was open already.
    pub(crate) async fn open_for_this_transaction(&mut self) -> Result<bool> {
        let opening =
            sqlx::query!("INSERT INTO opened SELECT id FROM incarnation ON CONFLICT DO NOTHING");
        Ok(opening.execute(&mut *self.tx).await?.rows_affected() == 0)
    }

    /// Notes that `own` has been merged, and closes the site again if it has to wait for others.
    /// Gives their places. `is_all` is the operator's word that there are none.
    pub(crate) async fn open_or_wait(
        &mut self,
        own: Option<&KnownRecord>,
        was_open: bool,
        is_all: bool,
    ) -> Result<Vec<String>> {
        if let Some(own) = own.filter(|own| !own.id.is_nil()) {
            self.note_merged(own).await?;
        }
        let awaited = if was_open || is_all { Vec::new() } else { self.awaited(own).await? };
        if !awaited.is_empty() {
            sqlx::query!("DELETE FROM opened").execute(&mut *self.tx).await?;
            return Ok(awaited);
        }
        if !was_open {
            // The new epoch has every server load its index anew.
            sqlx::query!(
                "WITH given_up AS (
                   DELETE FROM withdrawal_records WHERE merged_into IS DISTINCT FROM (SELECT id FROM incarnation)),
                 earlier AS (DELETE FROM opened WHERE incarnation <> (SELECT id FROM incarnation))
                 DELETE FROM change_epoch"
            )
            .execute(&mut *self.tx)
            .await?;
        }
        if let Some(own) = own {
            sqlx::query!(
                "WITH replaced AS (DELETE FROM withdrawal_records WHERE place = $2 AND id <> $1)
                 INSERT INTO withdrawal_records SELECT $1, $2, id FROM incarnation ON CONFLICT DO NOTHING",
                own.id,
                own.place
            )
            .execute(&mut *self.tx)
            .await?;
        }
        Ok(Vec::new())
    }

    async fn note_merged(&mut self, record: &KnownRecord) -> Result<()> {
        sqlx::query!(
            "UPDATE withdrawal_records r SET place = $2, merged_into = incarnation.id FROM incarnation
             WHERE r.id = $1 AND (place, merged_into) IS DISTINCT FROM ($2, incarnation.id)",
            record.id,
            record.place
        )
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    /// After a dump's restore, every record is awaited. A crash, a failover and a point-in-time
    /// recovery look alike, and must not need a retired host, so any one known record will do.
    async fn awaited(&mut self, own: Option<&KnownRecord>) -> Result<Vec<String>> {
        let known = sqlx::query!(
            r#"SELECT id, place, merged_into IS NOT DISTINCT FROM (SELECT id FROM incarnation) AS "is_merged!"
               FROM withdrawal_records ORDER BY place"#
        );
        let mut known = known.fetch_all(&mut *self.tx).await?;
        let is_own_known = known.iter().any(|record| own.is_some_and(|own| own.id == record.id));
        if is_own_known || known.iter().any(|record| !record.is_merged) {
            known.retain(|record| !record.is_merged);
        }
        Ok(known.into_iter().map(|record| record.place).collect())
    }
}
