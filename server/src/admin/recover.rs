//! `recover`: puts a backup in the database's place, and withdraws again what was withdrawn since.

use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::archive::Archive;
use super::reapply::reapply;
use crate::cluster::Database;
use crate::db::{self, Db};
use crate::import::REFERENCE_SOURCE;
use crate::withdrawal::{Keeper, WithdrawalError, prepare_folder};

#[derive(clap::Args)]
pub(crate) struct Recovery {
    /// - is standard input
    backup: PathBuf,
    /// On a new host: a copy of the old one's record of withdrawals, or of its folder
    #[arg(value_name = "RECORD")]
    records: Vec<PathBuf>,
    /// Go ahead although the database is in use
    #[arg(long)]
    replace: bool,
}

pub(crate) async fn recover(
    database: &Database,
    withdrawals: &Path,
    recovery: &Recovery,
) -> Result<()> {
    // In a read-only container, this is the one folder in which to keep a backup from a pipe.
    prepare_folder(withdrawals)?;
    let archive = Archive::open(&recovery.backup, withdrawals)?;
    if !db::is_blank(database.options()).await.map_err(|error| database.with_advice(error))? {
        make_way(database, withdrawals, recovery.replace).await?;
    }
    db::prepare_schema(database.options(), archive.schema()).await?;
    archive.restore(database).context("the database is as it was")?;
    writeln!(stdout(), "The backup is restored.")?;

    let db = Db::open(database.options()).await?;
    db.close_site().await?;
    let keeper = Keeper::open(&db, withdrawals).await?;
    if !recovery.records.is_empty() {
        return reapply(&keeper, &recovery.records).await;
    }
    keeper.merge(None).await?;
    Ok(writeln!(stdout(), "What was withdrawn since stays withdrawn. The site is open.")?)
}

/// The database that is about to go may know of withdrawals that this host's record does not.
async fn make_way(database: &Database, withdrawals: &Path, may_replace: bool) -> Result<()> {
    if !may_replace {
        ensure!(
            !Db::open(database.options()).await?.is_in_use(REFERENCE_SOURCE).await?,
            "this database is in use; to lose what it has gained since the backup, pass --replace"
        );
        return Ok(());
    }
    let merging = async {
        let db = Db::open(database.options()).await?;
        anyhow::Ok(Keeper::open(&db, withdrawals).await?.merge(None).await?)
    };
    let Err(error) = merging.await else { return Ok(()) };
    if let Some(WithdrawalError::Record { .. }) = error.downcast_ref() {
        return Err(error.context("the database is as it was"));
    }
    // A database that is beyond reading is the very thing that a backup is for.
    Ok(writeln!(stderr(), "offsetbench-server: warning: before the restore: {error:#}")?)
}
