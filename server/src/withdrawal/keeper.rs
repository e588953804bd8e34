//! Withdraws, and keeps this host's record and the database in agreement.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tokio::task::spawn_blocking;

use super::record::{IfMissing, Record, prepare_folder};
use crate::db::{Applied, Db, DbError, Withdrawals, Withdrawing};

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

impl Keeper {
    /// Makes no record, because an empty one would open a restored site.
    pub(crate) async fn open(db: &Db, folder: &Path) -> anyhow::Result<Self> {
        prepare_folder(folder)?;
        let record = Record::in_folder(folder, db.network_secret().await?.site_id());
        Ok(Self { db: db.clone(), record })
    }

    /// Deletes, hides or restores. A closed site refuses.
    pub(crate) async fn withdraw(
        &self,
        new: Withdrawals,
        reason: &str,
    ) -> Result<Applied, WithdrawalError> {
        self.reconcile(self.db.begin_withdrawing().await?, new, reason, IfMissing::Create).await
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
        let needs_record = withdrawing.open_site().await? && brought.is_none();
        let if_missing = if needs_record { IfMissing::Refuse } else { IfMissing::Create };
        self.reconcile(withdrawing, brought.unwrap_or_default(), "from a record", if_missing).await
    }

    /// Everything goes to the record first, and only then to the database.
    async fn reconcile(
        &self,
        mut withdrawing: Withdrawing,
        mut new: Withdrawals,
        reason: &str,
        if_missing: IfMissing,
    ) -> Result<Applied, WithdrawalError> {
        let stored = withdrawing.stored().await?;
        new.merge(stored.clone());
        let (record, path) = (self.record.clone(), || self.record.path.clone());
        let all = spawn_blocking(move || record.add(new, if_missing))
            .await
            .expect("files cause no panic")
            .map_err(|cause| WithdrawalError::Record { path: path(), cause })?
            .ok_or_else(|| WithdrawalError::NoRecord(path()))?;
        Ok(withdrawing.commit(&all.missing_from(&stored), reason).await?)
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

    /// The record's inode and length, which differ once it has changed.
    pub(crate) fn record_state(&self) -> Option<(u64, u64)> {
        fs::metadata(&self.record.path).ok().map(|metadata| (metadata.ino(), metadata.len()))
    }
}
