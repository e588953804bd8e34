//! Opens the storage that the command line names, and runs its command.

mod flags;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Parser;

use self::flags::{Moderate, ServerCli, ServerCommand, StorageFlags};
use crate::cluster::{Access, Database, default_data_dir};
use crate::config::{Config, patience};
use crate::db::{self, Action, Db};
use crate::withdrawal::{Keeper, holds_a_record};
use crate::{admin, serve};

pub(crate) fn execute() -> ExitCode {
    let Err(error) = run(ServerCli::parse()) else { return ExitCode::SUCCESS };
    writeln!(std::io::stderr(), "offsetbench-server: {error:#}").ok();
    ExitCode::FAILURE
}

fn run(ServerCli { command, storage, config }: ServerCli) -> Result<()> {
    let command = command.unwrap_or(ServerCommand::Serve);
    patience::establish(Duration::from_secs(config.patience));
    let access = match command {
        ServerCommand::Serve => {
            config.check_proxy()?;
            serve::start_logging();
            Access::Serve
        }
        ServerCommand::Import { .. } | ServerCommand::Recover(_) => Access::AttachOrCreate,
        _ => Access::Attach,
    };
    // Declared before the runtime, so that a private cluster stops last.
    let (database, withdrawals) = storage.open(access)?;
    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(run_command(command, &database, &withdrawals, config))
}

async fn run_command(
    command: ServerCommand,
    database: &Database,
    withdrawals: &Path,
    config: Config,
) -> Result<()> {
    if matches!(command, ServerCommand::Serve | ServerCommand::Import { .. }) {
        check_for_lost_site(database, withdrawals).await?;
    }
    let migrated = || Db::open(database.options());
    let open_site = async || {
        let db = migrated().await?;
        db.ping().await?;
        anyhow::Ok(db)
    };
    let moderate = async |action, Moderate { kind, id, reason }| {
        let db = migrated().await?;
        let keeper = Keeper::open(&db, withdrawals).await?;
        admin::moderate(&db, &keeper, action, kind, &id, &reason).await
    };
    match command {
        ServerCommand::Serve => serve::serve(migrated().await?, withdrawals, config).await,
        ServerCommand::Hide(what) => moderate(Action::Hide, what).await,
        ServerCommand::Restore(what) => moderate(Action::Restore, what).await,
        ServerCommand::Snapshots { run } => admin::snapshots_of(&migrated().await?, &run).await,
        ServerCommand::Recent { count } => admin::recent(&open_site().await?, count).await,
        ServerCommand::Reanalyze => admin::reanalyze(&open_site().await?).await,
        ServerCommand::Import { source, files } => {
            admin::import(&open_site().await?, source, &files).await
        }
        ServerCommand::Backup { file } => admin::backup(database, &file).await,
        ServerCommand::Recover(recovery) => admin::recover(database, withdrawals, &recovery).await,
        ServerCommand::Reapply { mut records, lost } => {
            if records.is_empty() && !lost {
                records.push("-".into());
            }
            admin::reapply(&Keeper::open(&migrated().await?, withdrawals).await?, &records).await
        }
    }
}

/// A record of withdrawals beside a blank database suggests that a site has lost its data. A new
/// site in its place would answer every cited link with 404.
async fn check_for_lost_site(database: &Database, withdrawals: &Path) -> Result<()> {
    if !holds_a_record(withdrawals) || !db::is_blank(database.options()).await? {
        return Ok(());
    }
    let folder = withdrawals.display();
    match database {
        Database::Private(_) => bail!(
            "{folder} holds a site's record of withdrawals, but the database is missing. To bring \
             that site back, `recover` a backup. To start a new site, move that folder aside"
        ),
        // Several external databases share the default folder, so this may be no loss at all.
        Database::External { .. } => tracing::warn!(
            "starting a new site in an empty database, though {folder} holds the record of another"
        ),
    }
    Ok(())
}

/// `PGOPTIONS` and its kin are meant for some other database. sqlx reads them all the same, and has
/// no way to clear the options afterwards.
#[allow(unsafe_code)]
fn forget_libpq_variables() {
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"PG") {
            // SAFETY: no other thread can be reading the environment. The first ones are the
            // cluster's supervisor and the runtime's, which `run` starts after this.
            unsafe { std::env::remove_var(name) };
        }
    }
}

impl StorageFlags {
    /// Gives the database, and the folder for the record of withdrawals.
    fn open(self, access: Access) -> Result<(Database, PathBuf)> {
        let Self { database_url, data_dir, withdrawals } = self;
        let withdrawals_in = |data_dir: Result<PathBuf>| match withdrawals {
            Some(folder) => Ok(folder),
            None => data_dir.map(|data_dir| data_dir.join("withdrawals")),
        };
        // The usual `DATABASE_URL` counts only when nothing more specific was given.
        let usual = || std::env::var("DATABASE_URL").ok().filter(|_| data_dir.is_none());
        if let Some(url) = database_url.or_else(usual).filter(|url| !url.is_empty()) {
            // systemd sets this to the one folder that the unit lets the server write to.
            let of_service = std::env::var_os("STATE_DIRECTORY").map(PathBuf::from);
            let data_dir = of_service.or_else(default_data_dir);
            let folder = withdrawals_in(data_dir.context("HOME is not set; pass --withdrawals"))?;
            return Ok((Database::external(url)?, folder));
        }
        forget_libpq_variables();
        let data_dir = data_dir.or_else(default_data_dir);
        let data_dir = data_dir.context("HOME is not set; pass --data-dir")?;
        Ok((Database::private(data_dir.clone(), access)?, withdrawals_in(Ok(data_dir))?))
    }
}
