//! Keeps this server's record of withdrawals and the database merged, and so opens a restored site.

use anyhow::{Result, bail, ensure};

use crate::db::{Db, DbState};
use crate::import::import_reference_runs;
use crate::withdrawal::{Keeper, WithdrawalError};

pub(super) struct Merging {
    db: Db,
    keeper: Keeper,
    at_start: DbState,
    /// The database and the record, as they were before the last merge that succeeded.
    merged: Option<(DbState, Option<(u64, u64)>)>,
    lacks_reference_runs: bool,
}

impl Merging {
    /// Merges once, since nothing may be served before that. The site may still be closed.
    pub(super) async fn start(db: Db, keeper: Keeper, lacks_reference_runs: bool) -> Result<Self> {
        let at_start = db.state().await?;
        let mut merging = Self { db, keeper, at_start, merged: None, lacks_reference_runs };
        match merging.keeper.merge(None).await {
            // If the import fails, the next pass tries again and logs the cause.
            Ok(_) => drop(merging.add_reference_runs().await),
            Err(closed @ WithdrawalError::NoRecord(_)) => tracing::warn!("{closed}"),
            Err(error) => return Err(error.into()),
        }
        Ok(merging)
    }

    /// Merges again if either side has changed.
    pub(super) async fn go_on(&mut self) -> Result<()> {
        let (record, db) = (self.keeper.record_state(), self.db.state().await?);
        if db.network_secret != self.at_start.network_secret {
            // The process stays, because its private cluster may be in the middle of that restore.
            self.db.close().await;
            bail!("another site's database was restored here; restart the server");
        }
        // The site stays closed until `recover` or a restart has migrated it.
        let is_migrated = db.schema >= self.at_start.schema;
        ensure!(is_migrated, "a backup of an older version was restored here; restart the server");
        let (is_open, state) = (db.is_open, Some((db, record)));
        if !is_open || self.merged != state {
            self.keeper.merge(None).await?;
            self.merged = state;
        }
        self.add_reference_runs().await
    }

    async fn add_reference_runs(&mut self) -> Result<()> {
        if self.lacks_reference_runs {
            import_reference_runs(&self.db).await?;
            self.lacks_reference_runs = false;
        }
        Ok(())
    }
}
