//! Keeps this server's record of withdrawals and the database merged, and so opens a restored site.

use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::db::{Db, DbState};
use crate::import::import_reference_runs;
use crate::withdrawal::{Keeper, MergeState, WithdrawalError};

const EVERY: Duration = Duration::from_secs(1);

pub(super) struct Merging {
    db: Db,
    keeper: Keeper,
    at_start: DbState,
    /// As it was before the last merge that succeeded.
    merged: Option<MergeState>,
    lacks_reference_runs: bool,
    /// The last one that was logged, so that it is not logged every second.
    trouble: Option<String>,
}

impl Merging {
    /// Merges once, since nothing may be served before that. The site may still be closed.
    pub(super) async fn start(db: Db, keeper: Keeper, wants_reference_runs: bool) -> Result<Self> {
        let mut merging = Self {
            at_start: db.state().await?,
            db,
            keeper,
            merged: None,
            lacks_reference_runs: wants_reference_runs,
            trouble: None,
        };
        let outcome = match merging.keeper.merge(None).await {
            Ok(_) => merging.add_reference_runs().await,
            Err(closed @ WithdrawalError::NoRecord(_)) => Err(closed.into()),
            Err(error) => return Err(error.into()),
        };
        merging.tell(outcome);
        Ok(merging)
    }

    pub(super) async fn go_on(mut self) {
        loop {
            let outcome = match self.keeper.state().await {
                Ok(state) if state.db.network_secret != self.at_start.network_secret => break,
                Ok(state) => self.merge(state).await,
                Err(error) => Err(error.into()),
            };
            self.tell(outcome);
            sleep(EVERY).await;
        }
        // The process stays, because its private cluster may be in the middle of that restore.
        error!("another site's database was restored here; restart the server");
        self.db.close().await;
    }

    async fn merge(&mut self, state: MergeState) -> Result<()> {
        // The site stays closed until `recover` or a restart has migrated it.
        let is_migrated = state.db.schema >= self.at_start.schema;
        ensure!(is_migrated, "a backup of an older version was restored here; restart the server");
        if !state.db.is_open || self.merged.as_ref() != Some(&state) {
            self.keeper.merge(None).await?;
            self.merged = Some(state);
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

    fn tell(&mut self, outcome: Result<()>) {
        let trouble = outcome.err().map(|error| format!("{error:#}"));
        match &trouble {
            _ if trouble == self.trouble => {}
            Some(trouble) => warn!("{trouble}"),
            None => info!("the record of withdrawals and the database agree again"),
        }
        self.trouble = trouble;
    }
}
