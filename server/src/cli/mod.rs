//! Opens the storage that the command line names, and runs its command.

mod flags;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use self::flags::{Moderate, ServerCli, ServerCommand, StorageFlags};
use crate::cluster::{Access, Database, default_data_dir};
use crate::config::{Config, patience};
use crate::db::Db;
use crate::withdrawal::{Action, Keeper, RecordFolder};
use crate::{admin, serve};

pub(crate) fn execute() -> ExitCode {
    let Err(error) = run(ServerCli::parse()) else { return ExitCode::SUCCESS };
    writeln!(std::io::stderr(), "offsetbench-server: {error:#}").ok();
    ExitCode::FAILURE
}

fn run(ServerCli { command, storage, serve }: ServerCli) -> Result<()> {
    let command = command.unwrap_or(ServerCommand::Serve);
    patience::establish(Duration::from_secs(serve.patience));
    let access = match command {
        ServerCommand::Serve => {
            serve::start_logging();
            Access::Serve
        }
        ServerCommand::Import { .. } | ServerCommand::Recover { .. } => Access::AttachOrCreate,
        _ => Access::Attach,
    };
    // Declared before the runtime, so that a private cluster stops last.
    let (database, folder) = storage.open(access)?;
    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(run_command(command, &database, &folder, serve.into()))
}

async fn run_command(
    command: ServerCommand,
    database: &Database,
    folder: &RecordFolder,
    config: Config,
) -> Result<()> {
    let migrated = || Db::open(database.options());
    let with_withdrawals_back = async || {
        let db = migrated().await?;
        Keeper::open_existing(&db, folder).await?.merge().await?.ensure_done()?;
        anyhow::Ok(db)
    };
    let moderate = async |action, Moderate { kind, id, reason }| {
        let db = migrated().await?;
        let keeper = Keeper::open(&db, folder, admin::warn).await?;
        keeper.merge().await?.ensure_done()?;
        admin::moderate(&db, &keeper, action, kind, &id, &reason).await
    };
    match command {
        ServerCommand::Serve => serve::serve(migrated().await?, folder, config).await,
        ServerCommand::Hide(what) => moderate(Action::Hide, what).await,
        ServerCommand::Restore(what) => moderate(Action::Restore, what).await,
        ServerCommand::Snapshots { run } => admin::snapshots_of(&migrated().await?, &run).await,
        ServerCommand::Recent { count } => {
            admin::recent(&with_withdrawals_back().await?, count).await
        }
        ServerCommand::Reanalyze => admin::reanalyze(&with_withdrawals_back().await?).await,
        ServerCommand::Import { source, files } => {
            admin::import(&with_withdrawals_back().await?, source, &files).await
        }
        ServerCommand::Backup { file } => admin::backup(database, &file).await,
        ServerCommand::Recover { backup, records, replace } => {
            let recovery = admin::Recovery { backup, withdrawals: records, may_replace: replace };
            admin::recover(database, folder, &recovery).await
        }
        ServerCommand::Reapply { mut records, lost } => {
            if records.is_empty() && !lost {
                records.push("-".into());
            }
            let keeper = Keeper::open(&migrated().await?, folder, admin::warn).await?;
            admin::reapply(&keeper, &records).await
        }
    }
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
    fn open(self, access: Access) -> Result<(Database, RecordFolder)> {
        let Self { database_url, data_dir, withdrawals } = self;
        // The usual `DATABASE_URL` counts only when nothing more specific was given.
        let usual = || std::env::var("DATABASE_URL").ok().filter(|_| data_dir.is_none());
        let (database, usual_folder) = match database_url.or_else(usual) {
            Some(url) if !url.is_empty() => {
                // systemd sets this to the one folder that the unit lets the server write to.
                let of_service = std::env::var_os("STATE_DIRECTORY").map(PathBuf::from);
                let data_dir = of_service.map_or_else(default_data_dir, Ok);
                let folder = data_dir.map(|data_dir| data_dir.join("withdrawals"));
                (Database::external(url)?, RecordFolder::IfUsable(folder))
            }
            _ => {
                forget_libpq_variables();
                let data_dir = data_dir.map_or_else(default_data_dir, Ok)?;
                let folder = RecordFolder::Required(data_dir.join("withdrawals"));
                (Database::private(data_dir, access)?, folder)
            }
        };
        Ok((database, withdrawals.map_or(usual_folder, RecordFolder::Required)))
    }
}
