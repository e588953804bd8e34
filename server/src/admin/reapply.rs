//! `reapply`: brings withdrawals back from other hosts' records and from logs, and opens the site.

use std::fs::File;
use std::io::{BufReader, Write, stderr, stdin, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::withdrawal::{Keeper, RecordOrLog, Withdrawals};

/// The `files` may come in any order, overlap, and be from several replicas. `-` is standard input.
/// They are taken to be all that there is, even if there are none.
pub(crate) async fn reapply(keeper: &Keeper, files: &[PathBuf]) -> Result<()> {
    let (mut given, mut damaged) = (Withdrawals::default(), 0);
    for file in files {
        let file = keeper.file_at(file);
        let contents = read(&file, keeper)?;
        for damage in &contents.damage {
            writeln!(stderr(), "{}, {damage}", name(&file))?;
        }
        damaged += contents.damage.len();
        given.merge(contents.withdrawals);
    }

    let (deletions, moderations) = (given.deleted.len(), given.moderations().len());
    let merged = keeper.merge_with(given, damaged == 0).await?;
    writeln!(
        stdout(),
        "Deletions: {deletions} in the log, {} applied. Hides and restores: {moderations} in the log, {} applied.",
        merged.applied.erased.len(),
        merged.applied.moderations
    )?;
    ensure!(
        damaged == 0,
        "{damaged} of the lines could not be read; the others were applied. A restored site stays \
         closed until those lines are mended or removed"
    );
    merged.ensure_done()?;
    Ok(writeln!(stdout(), "The site is open.")?)
}

fn read(file: &Path, keeper: &Keeper) -> Result<RecordOrLog> {
    let contents = if file == "-" {
        RecordOrLog::read(stdin().lock())
    } else {
        File::open(file).and_then(|file| RecordOrLog::read(BufReader::new(file)))
    };
    let contents = contents.with_context(|| format!("cannot read {}", name(file)))?;
    ensure!(
        contents.is_record_or_log(),
        "{} is neither a record of withdrawals nor a server's log, so nothing was applied; unpack it \
         if it is compressed",
        name(file)
    );
    keeper.check_site(&contents).with_context(|| format!("cannot use {}", name(file)))?;
    Ok(contents)
}

fn name(file: &Path) -> String {
    if file == "-" { "standard input".into() } else { file.display().to_string() }
}
