//! Withdraws, and keeps this host's record and the database in agreement.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::record::{FileState, RecordFile, RecordOrLog};
use super::set::{Action, Hideable, Withdrawals};
use crate::db::{Applied, Db, DbError, DbState, KnownRecord};

const MERGED: &str = "applied again from a record or a log";

pub(crate) enum RecordFolder {
    /// It must be usable.
    Required(PathBuf),
    /// The default beside an external database. Deployments from before the record may run with no
    /// writable folder at all, and their log then has to do.
    IfUsable(anyhow::Result<PathBuf>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum WithdrawalError {
    #[error(transparent)]
    Db(#[from] DbError),
    #[error("cannot use {place} as the record of withdrawals: {error}")]
    Record { place: String, error: io::Error },
}

#[derive(Clone)]
pub(crate) struct Keeper {
    db: Db,
    site: String,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Record(RecordFile),
    Log,
    /// For a command that withdraws nothing, on a host that has no record.
    Nothing,
}

pub(crate) struct Merged {
    pub(crate) applied: Applied,
    /// The places of the records that the site waits for. It is open if there are none.
    pub(crate) awaited: Vec<String>,
    /// The database has the record's withdrawals, but the record may lack some of the database's.
    pub(crate) write_failure: Option<WithdrawalError>,
}

/// Differs once there may be something to merge.
#[derive(PartialEq)]
pub(crate) struct MergeState {
    pub(crate) db: DbState,
    file: Option<FileState>,
}

impl Keeper {
    /// Makes the record if there is none. `warn` is told when the log has to stand in for it.
    pub(crate) async fn open(
        db: &Db,
        folder: &RecordFolder,
        warn: impl FnOnce(&str),
    ) -> anyhow::Result<Self> {
        let site = db.network_secret().await?.site_id();
        let create = |folder: &Path| {
            let record = RecordFile::in_folder(folder, &site);
            let unusable = || format!("cannot keep withdrawals in {}", folder.display());
            record.create().with_context(unusable).map(|()| Store::Record(record))
        };
        let fall_back = |error: &anyhow::Error| {
            warn(&format!(
                "{error:#}. They go to the log alone, which `reapply` will need after a restore; \
                 name a lasting folder with --withdrawals"
            ));
            Store::Log
        };
        let store = match folder {
            RecordFolder::Required(folder) => create(folder)?,
            RecordFolder::IfUsable(Ok(folder)) => {
                create(folder).unwrap_or_else(|error| fall_back(&error))
            }
            RecordFolder::IfUsable(Err(error)) => fall_back(error),
        };
        Ok(Self { db: db.clone(), site, store })
    }

    /// Leaves no record behind on a host that had none.
    pub(crate) async fn open_existing(db: &Db, folder: &RecordFolder) -> anyhow::Result<Self> {
        let site = db.network_secret().await?.site_id();
        let record = match folder {
            RecordFolder::Required(folder) | RecordFolder::IfUsable(Ok(folder)) => {
                Some(RecordFile::in_folder(folder, &site)).filter(|record| record.path.exists())
            }
            RecordFolder::IfUsable(Err(_)) => None,
        };
        Ok(Self { db: db.clone(), site, store: record.map_or(Store::Nothing, Store::Record) })
    }

    pub(crate) fn has_record(&self) -> bool {
        matches!(self.store, Store::Record(_))
    }

    /// Marks all these ids as deleted, and gives those that were stored.
    pub(crate) async fn delete(&self, runs: Vec<Uuid>) -> Result<Vec<Uuid>, WithdrawalError> {
        let deletions = Withdrawals::of(runs, []);
        let mut withdrawing = self.db.begin_withdrawing().await?;
        self.write(&deletions).await?;
        if self.has_record() {
            // A second copy, for the day when the record's disk is lost.
            deletions.log().ok();
        }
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
        self.write(&moderations).await?;
        let applied = withdrawing.apply(&moderations, reason).await?;
        withdrawing.commit().await?;
        Ok(Some((id, applied.moderated_runs)))
    }

    /// Gives the record and the database each what the other has.
    pub(crate) async fn merge(&self) -> Result<Merged, WithdrawalError> {
        self.merge_with(Withdrawals::default(), false).await
    }

    /// `is_all` is the operator's word that no other record is to be waited for.
    pub(crate) async fn merge_with(
        &self,
        mut all: Withdrawals,
        is_all: bool,
    ) -> Result<Merged, WithdrawalError> {
        let mut withdrawing = self.db.begin_withdrawing().await?;
        let was_open = withdrawing.open_for_this_transaction().await?;
        let stored = withdrawing.stored().await?;
        let (own, recorded) = self.read().await?;
        all.merge(stored.clone());
        all.merge(recorded.clone());
        let applied = withdrawing.apply(&all.missing_from(&stored), MERGED).await?;

        let unrecorded = all.missing_from(&recorded);
        let should_write = self.has_record() && !unrecorded.is_empty();
        let write_failure = if should_write { self.write(&unrecorded).await.err() } else { None };
        let awaited = withdrawing.open_or_wait(own.as_ref(), was_open, is_all).await?;
        withdrawing.commit().await?;
        Ok(Merged { applied, awaited, write_failure })
    }

    pub(crate) async fn state(&self) -> Result<MergeState, DbError> {
        let file = match &self.store {
            Store::Record(record) => record.state(),
            Store::Log | Store::Nothing => None,
        };
        Ok(MergeState { db: self.db.state().await?, file })
    }

    /// Where this site's record is, if `path` is a folder of records.
    pub(crate) fn file_at(&self, path: &Path) -> PathBuf {
        if path.is_dir() { RecordFile::in_folder(path, &self.site).path } else { path.into() }
    }

    pub(crate) fn check_site(&self, contents: &RecordOrLog) -> anyhow::Result<()> {
        match &contents.heading {
            Some(heading) if heading.site != self.site => {
                bail!("it is another site's record; this one's is {}.jsonl", self.site)
            }
            _ => Ok(()),
        }
    }

    async fn read(&self) -> Result<(Option<KnownRecord>, Withdrawals), WithdrawalError> {
        match self.store.clone() {
            Store::Record(record) => {
                let (id, recorded) = self.on_disk(move || record.read()).await?;
                let place = match std::fs::read_to_string("/etc/hostname") {
                    Ok(host) => format!("{} on {}", self.place(), host.trim()),
                    Err(_) => self.place(),
                };
                Ok((Some(KnownRecord { id, place }), recorded))
            }
            Store::Log => Ok((Some(KnownRecord::log()), Withdrawals::default())),
            Store::Nothing => Ok((None, Withdrawals::default())),
        }
    }

    async fn write(&self, new: &Withdrawals) -> Result<(), WithdrawalError> {
        let (store, new) = (self.store.clone(), new.clone());
        self.on_disk(move || match store {
            Store::Record(record) => record.add(&new),
            Store::Log | Store::Nothing => new.log(),
        })
        .await
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Result<T, WithdrawalError> {
        let outcome = spawn_blocking(work).await.expect("files cause no panic");
        outcome.map_err(|error| WithdrawalError::Record { place: self.place(), error })
    }

    fn place(&self) -> String {
        match &self.store {
            Store::Record(RecordFile { path, .. }) => {
                std::path::absolute(path).as_ref().unwrap_or(path).display().to_string()
            }
            Store::Log | Store::Nothing => "the log".into(),
        }
    }
}

impl Merged {
    /// Fails unless the site is open and the record is whole.
    pub(crate) fn ensure_done(self) -> anyhow::Result<Applied> {
        ensure!(
            self.awaited.is_empty(),
            "the database was restored, and the site stays closed until the withdrawals in {} are \
             back. Start the server that keeps them, or give `reapply` a copy of that record or the \
             servers' logs. If all of those are gone, `reapply --lost` opens the site without them",
            self.awaited.join(" and ")
        );
        self.write_failure.map_or(Ok(self.applied), |failure| Err(failure.into()))
    }
}
