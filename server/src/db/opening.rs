//! Whether the site is open. A restored database lists no runs until its withdrawals are back.
//!
//! The database notices a restore by itself. `incarnation` is a materialized view of a random id,
//! and a dump holds only its query, so each restore draws another. The site is open while the table
//! `opened` has that id. Otherwise `require_withdrawals()` fails every query for runs.

use uuid::Uuid;

use super::error::{Result, in_time};
use super::pool::Db;
use super::withdrawing::Withdrawing;

/// Differs once something was withdrawn, or the database was restored.
#[derive(PartialEq)]
pub(crate) struct DbState {
    pub(crate) is_open: bool,
    pub(crate) schema: i64,
    pub(crate) network_secret: Option<Vec<u8>>,
    incarnation: Option<Uuid>,
    withdrawals: i64,
}

impl Db {
    pub(crate) async fn state(&self) -> Result<DbState> {
        // Unchecked, since the migrator makes this table and no migration does.
        let schema = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
        let schema: i64 = in_time(schema.fetch_one(&self.pool)).await?;
        let state = sqlx::query_as!(
            DbState,
            r#"SELECT id AS incarnation, $1::bigint AS "schema!",
                      EXISTS (SELECT FROM opened WHERE incarnation = id AND runs = to_regclass('runs')) AS "is_open!",
                      (SELECT value FROM secrets WHERE name = 'network') AS network_secret,
                      (SELECT count(*) FROM deleted_runs) + (SELECT count(*) FROM moderation_log) AS "withdrawals!"
               FROM incarnation"#,
            schema
        );
        in_time(state.fetch_one(&self.pool)).await
    }

    /// For a backup from before there were records, which does not close the site by itself.
    pub(crate) async fn close_site(&self) -> Result<()> {
        sqlx::query!("DELETE FROM opened").execute(&self.pool).await?;
        Ok(())
    }
}

impl Withdrawing {
    /// Opens the site as this transaction commits, and gives whether it was closed.
    pub(crate) async fn open_site(&mut self) -> Result<bool> {
        let opening =
            sqlx::query!("INSERT INTO opened SELECT id FROM incarnation ON CONFLICT DO NOTHING");
        let was_closed = opening.execute(&mut *self.tx).await?.rows_affected() > 0;
        if was_closed {
            // Without the epoch, every server loads its index anew.
            sqlx::query!(
                "WITH earlier AS (DELETE FROM opened WHERE incarnation <> (SELECT id FROM incarnation))
                 DELETE FROM change_epoch"
            )
            .execute(&mut *self.tx)
            .await?;
        }
        Ok(was_closed)
    }
}
