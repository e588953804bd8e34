//! Keeps this server's record of withdrawals and the database merged, and so opens a restored site.

use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::db::Db;
use crate::import::import_reference_runs;
use crate::withdrawal::{Keeper, MergeState, log_moderation};

const EVERY: Duration = Duration::from_secs(1);

pub(super) struct Merging {
    db: Db,
    keeper: Keeper,
    at_start: MergeState,
    /// As it was before the last merge that left nothing undone.
    merged: Option<MergeState>,
    lacks_reference_runs: bool,
    /// The last one that was logged, so that it is not logged every second.
    trouble: Option<String>,
}

impl Merging {
    /// Merges once, since nothing may be served before that. The site may still be closed.
    pub(super) async fn start(db: Db, keeper: Keeper, wants_reference_runs: bool) -> Result<Self> {
        let first = keeper.merge().await?;
        let mut merging = Self {
            at_start: keeper.state().await?,
            db,
            keeper,
            merged: None,
            lacks_reference_runs: wants_reference_runs,
            trouble: None,
        };
        let outcome = match first.ensure_done() {
            Ok(_) => merging.add_reference_runs().await,
            Err(error) => Err(error),
        };
        merging.tell(outcome);
        Ok(merging)
    }

    pub(super) async fn go_on(mut self) {
        loop {
            let outcome = match self.keeper.state().await {
                Ok(state) if self.is_another_database(&state) => return self.give_up().await,
                Ok(state) => self.merge(state).await,
                Err(error) => Err(error.into()),
            };
            self.tell(outcome);
            sleep(EVERY).await;
        }
    }

    async fn merge(&mut self, state: MergeState) -> Result<()> {
        // `hide` and `restore` run in a process of their own, whose output nobody keeps.
        self.db.pass_on_moderation(log_moderation).await?;
        if !state.db.is_open || self.merged.as_ref() != Some(&state) {
            self.keeper.merge().await?.ensure_done()?;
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

    /// An older schema cannot close itself, and another site has its own record and network secret.
    fn is_another_database(&self, now: &MergeState) -> bool {
        now.db.schema < self.at_start.db.schema
            || now.db.network_secret != self.at_start.db.network_secret
    }

    /// The process stays, because its private cluster may be in the middle of that restore.
    async fn give_up(self) {
        error!("an older or another site's database was restored here; restart the server");
        self.db.close().await;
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
