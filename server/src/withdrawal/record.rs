//! The file that a restore does not roll back: a heading, and then a line for each withdrawal.
//!
//! A change replaces the whole file in one step, so that a record never exists in part, and the
//! fingerprint of a restored machine is gone. Servers and commands may share a record, and take
//! turns by a lock on its folder.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::line::{add_line, to_lines};
use crate::db::Withdrawals;

const EXTENSION: &str = "jsonl";

#[derive(Clone)]
pub(super) struct Record {
    site: String,
    folder: PathBuf,
    /// Named after its site, so that sites can share a folder.
    pub(super) path: PathBuf,
}

#[derive(PartialEq)]
pub(super) enum IfMissing {
    Create,
    Refuse,
}

#[derive(Serialize, Deserialize)]
struct Heading {
    withdrawals_of: String,
}

/// Of any site.
pub(crate) fn holds_a_record(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| file.path().extension().is_some_and(|extension| extension == EXTENSION))
}

/// Makes the folder if it is missing, and checks that it can be written.
pub(crate) fn prepare_folder(folder: &Path) -> Result<()> {
    let prepare = || {
        let folder = std::path::absolute(folder)?;
        if let Some(parent) = folder.parent().filter(|_| !folder.exists()) {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            give_to_owner_of(parent, &folder)?;
            File::open(parent)?.sync_all()?;
        }
        tempfile::tempfile_in(folder).map(drop)
    };
    prepare().with_context(|| {
        let folder = folder.display();
        format!("cannot keep withdrawals in {folder}; name a writable folder with --withdrawals")
    })
}

impl Record {
    pub(super) fn in_folder(folder: &Path, site: String) -> Self {
        Self { path: folder.join(&site).with_extension(EXTENSION), folder: folder.into(), site }
    }

    /// Reads this site's record, or a copy of it. Only a last line that was cut short is passed
    /// over: version 0.1 appended its lines, and did not acknowledge one that a crash had cut.
    pub(super) fn parse(&self, bytes: &[u8]) -> Result<Withdrawals> {
        let text = String::from_utf8_lossy(bytes);
        let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').trim_end().lines());
        let heading: Heading = serde_json::from_str(lines.first().unwrap_or(&""))
            .ok()
            .context("line 1 is not the heading of a record of withdrawals")?;
        ensure!(
            heading.withdrawals_of == self.site,
            "it is another site's record; this site's is named {}.{EXTENSION}",
            self.site
        );
        let mut withdrawals = Withdrawals::default();
        for (number, line) in (1..).zip(&lines).skip(1) {
            let is_unfinished = number == lines.len() && !text.ends_with('\n');
            if !(is_unfinished && is_cut_short(line)) {
                add_line(&mut withdrawals, line)
                    .with_context(|| format!("line {number} is damaged"))?;
            }
        }
        Ok(withdrawals)
    }

    /// Returns once `all` is on the disk, with everything that the record then holds. Gives `None`
    /// if there is no record and none may be made.
    pub(super) fn add(
        &self,
        mut all: Withdrawals,
        if_missing: IfMissing,
    ) -> Result<Option<Withdrawals>> {
        prepare_folder(&self.folder)?;
        let folder = File::open(&self.folder)?;
        folder.lock()?;
        let old = self.path.try_exists()?.then(|| fs::read(&self.path)).transpose()?;
        let heading = match &old {
            Some(old) => {
                all.merge(self.parse(old)?);
                // It may have more fields, which an operator needs who rolls an upgrade back.
                String::from_utf8_lossy(old).lines().take(1).collect()
            }
            None if if_missing == IfMissing::Refuse => return Ok(None),
            None => serde_json::to_string(&Heading { withdrawals_of: self.site.clone() })?,
        };
        let new = format!("{heading}\n{}", to_lines(&all)).into_bytes();
        if old.as_ref() != Some(&new) {
            self.replace_with(&new)?;
        }
        // Also if nothing changed: whoever wrote the file may have died before this step.
        folder.sync_all()?;
        Ok(Some(all))
    }

    fn replace_with(&self, bytes: &[u8]) -> io::Result<()> {
        let staged = self.path.with_extension("new");
        fs::remove_file(&staged).ok();
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&staged)?;
        give_to_owner_of(&self.folder, &staged)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(staged, &self.path)
    }
}

fn is_cut_short(line: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(line).is_err_and(|error| error.is_eof())
}

/// An operator runs commands as root, beside a server that is not.
fn give_to_owner_of(folder: &Path, path: &Path) -> io::Result<()> {
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let folder = fs::metadata(folder)?;
    chown(path, Some(folder.uid()), Some(folder.gid()))
}
