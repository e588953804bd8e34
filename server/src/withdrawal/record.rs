//! The file that a restore does not roll back: a heading, and then a line for each withdrawal.
//!
//! Servers and commands may share one. It only grows, except that a machine's restore rewrites it,
//! so that the machine's fingerprint goes.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, chown};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::line::{is_log_line, json_line};
use super::set::{Action, Hideable, Withdrawals};

#[derive(Clone)]
pub(super) struct RecordFile {
    site: String,
    pub(super) path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    #[serde(rename = "withdrawals_of")]
    pub(super) site: String,
    pub(super) record: Uuid,
}

/// What a record or a server's log says.
#[derive(Default)]
pub(crate) struct RecordOrLog {
    pub(super) heading: Option<Heading>,
    pub(crate) withdrawals: Withdrawals,
    /// Each is like "line 7: expected value".
    pub(crate) damage: Vec<String>,
    is_log: bool,
}

/// Differs once the file has changed.
#[derive(PartialEq)]
pub(super) struct FileState {
    inode: u64,
    bytes: u64,
}

impl RecordOrLog {
    pub(crate) fn read(input: impl BufRead) -> io::Result<Self> {
        let mut contents = Self::default();
        for (number, line) in (1..).zip(input.split(b'\n')) {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            if number == 1 {
                contents.heading = serde_json::from_str(&line).ok();
            }
            contents.is_log |= is_log_line(&line);
            match contents.withdrawals.add_line(line.trim_end_matches(['\r', '\0'])) {
                Ok(()) => {}
                // A crash or a full disk cut this line short, so it was never acknowledged.
                Err(error) if error.is_eof() && contents.heading.is_some() => {}
                Err(error) => contents.damage.push(format!("line {number}: {error}")),
            }
        }
        Ok(contents)
    }

    /// Or a compressed file would pass for one in which nothing was withdrawn.
    pub(crate) fn is_record_or_log(&self) -> bool {
        self.heading.is_some() || self.is_log
    }
}

impl RecordFile {
    /// Named after its site, so that sites can share a folder.
    pub(super) fn in_folder(folder: &Path, site: &str) -> Self {
        Self { site: site.into(), path: folder.join(format!("{site}.jsonl")) }
    }

    pub(super) fn state(&self) -> Option<FileState> {
        let metadata = fs::metadata(&self.path).ok()?;
        Some(FileState { inode: metadata.ino(), bytes: metadata.len() })
    }

    pub(super) fn create(&self) -> io::Result<()> {
        self.lock().map(drop)
    }

    /// The record's id, and what it holds.
    pub(super) fn read(&self) -> io::Result<(Uuid, Withdrawals)> {
        self.parse(&self.lock()?)
    }

    /// Returns once they are on the disk.
    pub(super) fn add(&self, new: &Withdrawals) -> io::Result<()> {
        let mut file = self.lock()?;
        if new
            .moderations()
            .any(|one| (one.action, one.kind) == (Action::Restore, Hideable::Machine))
        {
            return self.rewrite(&file, new);
        }
        let mut last = [0];
        file.read_exact_at(&mut last, file.metadata()?.len() - 1)?;
        let end_of_cut_line = if last == *b"\n" { "" } else { "\n" };
        file.write_all(format!("{end_of_cut_line}{}", new.to_record_lines()).as_bytes())?;
        file.sync_data()
    }

    fn rewrite(&self, locked: &File, new: &Withdrawals) -> io::Result<()> {
        let (id, mut all) = self.parse(locked)?;
        all.merge(new.clone());
        let staged = self.path.with_extension("new");
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&staged)?;
        give_to_folders_owner(&staged)?;
        file.write_all((self.heading(id) + &all.to_record_lines()).as_bytes())?;
        file.sync_all()?;
        // Nobody may add to the new file before its name is on the disk.
        file.lock()?;
        fs::rename(staged, &self.path)?;
        sync_name(&self.path)
    }

    fn parse(&self, locked: &File) -> io::Result<(Uuid, Withdrawals)> {
        let contents = RecordOrLog::read(BufReader::new(locked))?;
        let damaged = |what: &str| io::Error::new(ErrorKind::InvalidData, what);
        if let Some(first) = contents.damage.first() {
            return Err(damaged(first));
        }
        let heading = contents.heading.filter(|heading| heading.site == self.site);
        let heading = heading.ok_or_else(|| damaged("its first line does not name this site"))?;
        Ok((heading.record, contents.withdrawals))
    }

    /// Makes the file if it is not there. It is read from its start.
    fn lock(&self) -> io::Result<File> {
        let folder = self.path.parent().expect("it was joined to a folder");
        if !folder.exists() {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            give_to_folders_owner(folder)?;
            sync_name(folder)?;
        }
        loop {
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .mode(0o600)
                .open(&self.path)?;
            file.lock()?;
            let metadata = file.metadata()?;
            let was_replaced = self.state().is_none_or(|now| now.inode != metadata.ino());
            if was_replaced {
                continue;
            }
            if metadata.len() > 0 {
                return Ok(file);
            }
            give_to_folders_owner(&self.path)?;
            (&file).write_all(self.heading(random_id()?).as_bytes())?;
            file.sync_all()?;
            sync_name(&self.path)?;
        }
    }

    fn heading(&self, record: Uuid) -> String {
        json_line(&Heading { site: self.site.clone(), record })
    }
}

/// An operator runs commands as root, beside a server that is not.
fn give_to_folders_owner(path: &Path) -> io::Result<()> {
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let folder = fs::metadata(folder_of(path)?)?;
    chown(path, Some(folder.uid()), Some(folder.gid()))
}

fn sync_name(path: &Path) -> io::Result<()> {
    File::open(folder_of(path)?)?.sync_all()
}

fn folder_of(path: &Path) -> io::Result<PathBuf> {
    let mut folder = std::path::absolute(path)?;
    folder.pop();
    Ok(folder)
}

fn random_id() -> io::Result<Uuid> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(uuid::Builder::from_random_bytes(bytes).into_uuid())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::withdrawal::Moderation;

    fn deletion(number: u128) -> Withdrawals {
        Withdrawals::of([Uuid::from_u128(number)], [])
    }

    #[test]
    fn a_line_that_was_cut_short_anywhere_costs_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let record = RecordFile::in_folder(folder.path(), "site");
        record.add(&deletion(1)).unwrap();
        let (before, line) = (fs::read(&record.path).unwrap(), deletion(2).to_record_lines());
        for length in 0..line.trim_end().len() {
            fs::write(&record.path, [&before, &line.as_bytes()[..length]].concat()).unwrap();
            record.add(&deletion(3)).unwrap();
            let deleted = record.read().unwrap().1.deleted;
            assert_eq!(deleted, [1, 3].map(Uuid::from_u128).into(), "{length}");
        }
    }

    #[test]
    fn a_damaged_line_is_never_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let record = RecordFile::in_folder(folder.path(), "site");
        record.add(&deletion(1)).unwrap();
        let damaged = fs::read_to_string(&record.path).unwrap().replace("0001\"", "000x\"");
        fs::write(&record.path, damaged).unwrap();
        assert!(record.read().unwrap_err().to_string().starts_with("line 2: the id"));
    }

    #[test]
    fn restoring_a_machine_drops_its_fingerprint_and_nothing_that_others_add_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let record = RecordFile::in_folder(folder.path(), "site");
        let (id, _) = record.read().unwrap();
        let moderate = |action, second, fingerprint: Option<&str>| {
            let (id, at) = (Uuid::max().to_string(), Timestamp::from_second(second).unwrap());
            let fingerprint = fingerprint.map(String::from);
            let moderation = Moderation { action, kind: Hideable::Machine, id, at, fingerprint };
            record.add(&Withdrawals::of([], [moderation])).unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| (0..40).for_each(|number| record.add(&deletion(number)).unwrap()));
            for round in 0..10 {
                moderate(Action::Hide, 2 * round, Some("its-fingerprint"));
                moderate(Action::Restore, 2 * round + 1, None);
            }
        });
        let (same_id, kept) = record.read().unwrap();
        assert_eq!((same_id, kept.deleted.len(), kept.moderations().len()), (id, 40, 1));
        assert!(!fs::read_to_string(&record.path).unwrap().contains("its-fingerprint"));
    }
}
