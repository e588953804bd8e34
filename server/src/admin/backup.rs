//! `backup` and `recover`. A backup is a dump in `pg_dump`'s custom format.

use std::fs::{self, File};
use std::io::{Write, stderr, stdout};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::reapply::reapply;
use crate::cluster::Database;
use crate::db::{self, Db};
use crate::import::REFERENCE_SOURCE;
use crate::withdrawal::{Keeper, RecordFolder};

/// A running server may hold one table and wait for another, while `pg_restore` does the reverse.
const ATTEMPTS_AFTER_DEADLOCK: usize = 5;
/// Running replicas merge their records every second.
const WAIT_FOR_REPLICAS: Duration = Duration::from_secs(3);

pub(crate) struct Recovery {
    pub(crate) backup: PathBuf,
    /// Records and logs from other hosts.
    pub(crate) withdrawals: Vec<PathBuf>,
    pub(crate) may_replace: bool,
}

/// `-` is standard output. The schema is not migrated, so a new server can back up before an upgrade.
pub(crate) async fn backup(database: &Database, file: &Path) -> Result<()> {
    let mut pg_dump = database.tool("pg_dump", db::major_version(database.options()).await?)?;
    pg_dump.args(["--format=custom", "--no-unlogged-table-data"]);
    if file == "-" {
        return run(pg_dump.stdout(Stdio::inherit())).map(drop);
    }
    // Under another name until it is whole, so that a failure costs no earlier backup.
    ensure!(!file.exists() || file.is_file(), "{} is not a plain file", file.display());
    let staged = file.with_added_extension(format!("{}.partial", std::process::id()));
    let unwritable = || format!("cannot write {}", file.display());
    let output = File::options().write(true).create_new(true).mode(0o600).open(&staged);
    let output = output.with_context(unwritable)?;
    let written = run(pg_dump.stdout(output.try_clone()?)).and_then(|_| {
        output.sync_all().and_then(|()| fs::rename(&staged, file)).with_context(unwritable)
    });
    written.inspect_err(|_| drop(fs::remove_file(&staged)))?;
    Ok(writeln!(stdout(), "Backed up to {}. Keep it private.", file.display())?)
}

pub(crate) async fn recover(
    database: &Database,
    folder: &RecordFolder,
    recovery: &Recovery,
) -> Result<()> {
    let version = db::major_version(database.options()).await?;
    let pg_restore = || database.tool("pg_restore", version);
    check_is_backup(&recovery.backup, pg_restore()?)?;
    match keep_what_is_withdrawn(database, folder, recovery.may_replace).await {
        // A database that is beyond reading is the very thing that a backup is for.
        Err(error) if recovery.may_replace => warn(&format!("of the present database: {error:#}")),
        outcome => outcome?,
    }
    restore(&recovery.backup, pg_restore()?)?;
    writeln!(stdout(), "The backup is restored.")?;

    let db = Db::open(database.options()).await?;
    if !Keeper::open_existing(&db, folder).await?.has_record() {
        db.await_logs_if_no_record_is_known().await?;
    }
    let keeper = Keeper::open(&db, folder, warn).await?;
    if !recovery.withdrawals.is_empty() {
        return reapply(&keeper, &recovery.withdrawals).await;
    }
    let (began, first) = (Instant::now(), keeper.merge().await?);
    while !keeper.state().await?.db.is_open && began.elapsed() < WAIT_FOR_REPLICAS {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    let last = if first.awaited.is_empty() { first } else { keeper.merge().await? };
    last.ensure_done()?;
    Ok(writeln!(stdout(), "Its withdrawals are back, and the site is open.")?)
}

pub(crate) fn warn(warning: &str) {
    writeln!(stderr(), "offsetbench-server: warning: {warning}").ok();
}

/// Standard input can be read only once, so it goes unchecked.
fn check_is_backup(file: &Path, mut pg_restore: Command) -> Result<()> {
    if file == "-" {
        return Ok(());
    }
    let input = File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
    let contents = run(pg_restore.arg("--list").stdin(input))
        .with_context(|| format!("{} is not a backup", file.display()))?;
    let has_runs = |line: &str| line.contains(" TABLE DATA ") && line.contains(" deleted_runs ");
    ensure!(contents.lines().any(has_runs), "{} is not a backup of a site", file.display());
    Ok(())
}

/// The database that is about to go may know of withdrawals that this host's record does not.
async fn keep_what_is_withdrawn(
    database: &Database,
    folder: &RecordFolder,
    may_replace: bool,
) -> Result<()> {
    if db::is_blank(database.options()).await? {
        return Ok(());
    }
    let db = Db::open(database.options()).await?;
    if db.is_in_use(REFERENCE_SOURCE).await? {
        ensure!(
            may_replace,
            "this database is in use; to lose what it has gained since the backup, pass --replace"
        );
        Keeper::open(&db, folder, warn).await?.merge().await?;
    }
    Ok(())
}

/// All or nothing.
fn restore(file: &Path, mut pg_restore: Command) -> Result<()> {
    pg_restore.args(["--clean", "--if-exists", "--no-owner", "--no-privileges"]);
    pg_restore.arg("--single-transaction");
    let unchanged = "the database is as it was";
    if file == "-" {
        return run(pg_restore.stdin(Stdio::inherit())).map(drop).context(unchanged);
    }
    let mut attempt = 1;
    loop {
        match run(pg_restore.stdin(File::open(file)?)) {
            Err(error)
                if error.to_string().contains("deadlock") && attempt < ATTEMPTS_AFTER_DEADLOCK =>
            {
                attempt += 1
            }
            outcome => return outcome.map(drop).context(unchanged),
        }
    }
}

/// Gives what it printed.
fn run(tool: &mut Command) -> Result<String> {
    let name = tool.get_program().display().to_string();
    let output = tool.output().with_context(|| format!("cannot run {name}"))?;
    if !output.status.success() {
        bail!("{name} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
