//! Withdraws, and keeps this host's record and the database in agreement.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::record::{Record, prepare_folder};
use crate::db::{Action, Applied, Db, DbError, DbState, Hideable, Withdrawals};

#[derive(Debug, thiserror::Error)]
pub(crate) enum WithdrawalError {
    #[error(transparent)]
    Db(#[from] DbError),
    #[error("cannot use the record of withdrawals {}: {cause:#}", path.display())]
    Record { path: PathBuf, cause: anyhow::Error },
    #[error(
        "the database was restored, and its record of withdrawals is not at {}. The site stays \
         closed until you give `reapply` a copy of that record. If there is none, `reapply --lost` \
         opens the site, and whatever was withdrawn since the backup is public again",
        .0.display()
    )]
    NoRecord(PathBuf),
}

#[derive(Clone)]
pub(crate) struct Keeper {
    db: Db,
    record: Record,
}

/// Differs once there may be something to merge.
#[derive(PartialEq)]
pub(crate) struct MergeState {
    pub(crate) db: DbState,
    record: Option<(u64, u64)>,
}

impl Keeper {
    /// Makes no record, because an empty one would open a restored site.
    pub(crate) async fn open(db: &Db, folder: &Path) -> anyhow::Result<Self> {
        prepare_folder(folder)?;
        let record = Record::in_folder(folder, db.network_secret().await?.site_id());
        let keeper = Self { db: db.clone(), record };
        if keeper.record.path.exists() {
            // This finds damage early, and gives a record of version 0.1 its checksums.
            keeper.on_disk(|record| record.save(Withdrawals::default())).await?;
        }
        Ok(keeper)
    }

    /// Marks all these ids as deleted, and gives those that were stored.
    pub(crate) async fn delete(&self, runs: Vec<Uuid>) -> Result<Vec<Uuid>, WithdrawalError> {
        let deletions = Withdrawals::of(runs, []);
        let mut withdrawing = self.db.begin_withdrawing().await?;
        self.add_to_record(deletions.clone()).await?;
        let applied = withdrawing.apply(&deletions, "").await?;
        withdrawing.commit().await?;
        Ok(applied.erased)
    }

    /// Gives the subject's own id and its runs, or `None` if `name` names nothing of that kind.
    pub(crate) async fn moderate(
        &self,
        action: Action,
        kind: Hideable,
        name: &str,
        reason: &str,
    ) -> Result<Option<(String, Vec<Uuid>)>, WithdrawalError> {
        let mut withdrawing = self.db.begin_withdrawing().await?;
        let moderations = withdrawing.moderations_for(action, kind, name).await?;
        let Some(id) = moderations.first().map(|first| first.id.clone()) else { return Ok(None) };
        let moderations = Withdrawals::of([], moderations);
        self.add_to_record(moderations.clone()).await?;
        let applied = withdrawing.apply(&moderations, reason).await?;
        withdrawing.commit().await?;
        Ok(Some((id, applied.moderated_runs)))
    }

    /// Gives the record and the database each what the other has, and opens a restored site.
    ///
    /// `brought` is what the operator has brought from elsewhere, and may be empty. With neither that
    /// nor a record, a restored site stays closed. An open site lacks nothing, so its record is made anew.
    pub(crate) async fn merge(
        &self,
        brought: Option<Withdrawals>,
    ) -> Result<Applied, WithdrawalError> {
        let mut withdrawing = self.db.begin_withdrawing().await?;
        let recorded = self.on_disk(Record::read).await?;
        let was_closed = withdrawing.open_site().await?;
        if was_closed && recorded.is_none() && brought.is_none() {
            return Err(WithdrawalError::NoRecord(self.record.path.clone()));
        }
        let stored = withdrawing.stored().await?;
        let mut all = stored.clone();
        recorded.iter().cloned().chain(brought).for_each(|more| all.merge(more));
        let applied = withdrawing.apply(&all.missing_from(&stored), "from a record").await?;
        withdrawing.commit().await?;
        if recorded.as_ref() != Some(&all) {
            self.on_disk(|record| record.save(all)).await?;
        }
        Ok(applied)
    }

    /// Reads a copy of this site's record. `path` is the file, its folder, or `-` for standard input.
    pub(crate) fn read_copy(&self, path: &Path) -> anyhow::Result<Withdrawals> {
        let own_name = self.record.path.file_name().filter(|_| path.is_dir());
        let file = own_name.map_or(path.into(), |name| path.join(name));
        let bytes = if path == "-" {
            std::io::read_to_string(std::io::stdin()).map(String::into_bytes)
        } else {
            fs::read(&file)
        };
        let copy = bytes.map_err(Into::into).and_then(|bytes| self.record.parse(&bytes));
        copy.with_context(|| format!("cannot use {}, so nothing was applied", file.display()))
    }

    pub(crate) async fn state(&self) -> Result<MergeState, DbError> {
        Ok(MergeState { record: self.record.state(), db: self.db.state().await? })
    }

    async fn add_to_record(&self, new: Withdrawals) -> Result<(), WithdrawalError> {
        self.on_disk(|record| record.add(new)).await
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Record) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, WithdrawalError> {
        let record = self.record.clone();
        let outcome = spawn_blocking(move || work(&record)).await.expect("files cause no panic");
        outcome.map_err(|cause| WithdrawalError::Record { path: self.record.path.clone(), cause })
    }
}
