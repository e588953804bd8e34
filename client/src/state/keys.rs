//! The random keys that stand for this machine, one for each server.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use offsetbench_report::credential;

use super::files::{check_writable, name_for, server_named, write_unless_present, write_whole};
use super::folder::State;
use crate::server_url::ServerUrl;

pub(crate) struct Key {
    /// The site's address when the key was made.
    pub(crate) made_for: ServerUrl,
    pub(crate) secret: String,
}

/// Where the key for one address is, or would be.
pub(crate) struct KeyFile {
    pub(crate) made_for: ServerUrl,
    pub(crate) path: PathBuf,
}

impl State {
    pub(crate) fn key_file(&self, address: &ServerUrl) -> Result<KeyFile> {
        let path = self.path(&format!("keys/{}", name_for(address)))?;
        Ok(KeyFile { made_for: address.clone(), path })
    }

    /// Where this fails, runs are published under keys that are then lost.
    pub(crate) fn check_can_keep_keys(&self) -> Result<()> {
        let folder = self.path("keys")?;
        check_writable(&folder).with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// Oldest first.
    pub(crate) fn key_files(&self) -> Result<Vec<KeyFile>> {
        let key_file = |path: PathBuf| {
            Some(KeyFile { made_for: server_named(path.file_name()?.to_str()?)?, path })
        };
        Ok(self.files_in("keys")?.into_iter().filter_map(key_file).collect())
    }

    /// The keys that may go to the site that is now at `server`. There are several if this machine
    /// published at the new address before it learnt of a move.
    pub(crate) fn key_files_for(&self, server: &ServerUrl) -> Result<Vec<KeyFile>> {
        let mut files = self.key_files()?;
        files.retain(|file| self.current_address(&file.made_for) == *server);
        Ok(files)
    }
}

impl Key {
    pub(crate) fn random(made_for: &ServerUrl) -> Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("no random numbers: {error}"))?;
        Ok(Self { made_for: made_for.clone(), secret: hex::encode(bytes) })
    }
}

impl KeyFile {
    /// `None` when the file is missing or empty.
    pub(crate) fn read(&self) -> Result<Option<Key>> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) if error.kind() == ErrorKind::NotADirectory => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", self.path.display()))?,
        };
        let secret = String::from_utf8_lossy(&bytes).trim().to_owned();
        if secret.is_empty() {
            return Ok(None);
        }
        ensure!(
            credential::is_well_formed(&secret),
            "the key file {} is damaged; restore it from a backup, or remove it to get a new key",
            self.path.display()
        );
        Ok(Some(Key { made_for: self.made_for.clone(), secret }))
    }

    /// For when [`read`](Self::read) found none. Of several runs at once, one makes the key and all
    /// use it.
    pub(crate) fn create(&self) -> Result<Key> {
        let secret = Key::random(&self.made_for)?.secret;
        let unwritable = || format!("cannot write {}", self.path.display());
        write_unless_present(&self.path, secret.as_bytes()).with_context(unwritable)?;
        if self.is_empty() {
            // Whoever waited for this lock then finds a key in the empty file's place.
            let empty = File::options().write(true).open(&self.path).with_context(unwritable)?;
            empty.lock().with_context(unwritable)?;
            if self.is_empty() {
                write_whole(&self.path, secret.as_bytes()).with_context(unwritable)?;
            }
        }
        self.read()?.with_context(unwritable)
    }

    /// Whether the file is there with nothing in it, as a full disk or a bad copy can leave it.
    pub(crate) fn is_empty(&self) -> bool {
        fs::read(&self.path).is_ok_and(|bytes| bytes.trim_ascii().is_empty())
    }
}
