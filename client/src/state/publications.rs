//! The records of which run went to which site.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use offsetbench_report::credential;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::files::{name_for, server_named, write_lazily, write_whole};
use super::folder::State;
use crate::server_url::ServerUrl;

#[derive(Clone)]
pub(crate) struct Publication {
    pub(crate) id: Uuid,
    /// The address whose key sent the run. The site may have moved since.
    pub(crate) filed_under: ServerUrl,
    pub(crate) standing: PublicationStatus,
}

#[derive(Clone)]
pub(crate) enum PublicationStatus {
    /// The server may or may not have the run.
    Unanswered {
        sent_at: SystemTime,
    },
    Published {
        url: String,
        token: String,
    },
    Deleted,
    /// The record's file cannot be read. Its name still tells the run and the server.
    Unreadable,
}

impl Publication {
    pub(crate) fn may_be_public(&self) -> bool {
        !matches!(self.standing, PublicationStatus::Deleted)
    }
}

/// A record's file. A new field must be optional, since older files lack it.
#[derive(Serialize, Deserialize)]
struct PublicationFile {
    id: Uuid,
    server: ServerUrl,
    /// Null until the server has answered.
    url: Option<String>,
    token: Option<String>,
    #[serde(default)]
    deleted: bool,
}

impl State {
    /// Oldest first.
    pub(crate) fn publications(&self) -> Result<Vec<Publication>> {
        Ok(self.files_in("published")?.iter().filter_map(|path| read(path)).collect())
    }

    pub(crate) fn publication(&self, id: Uuid, filed_under: &ServerUrl) -> Option<Publication> {
        let path = self.record_path(id, filed_under).ok()?;
        path.exists().then(|| read(&path))?
    }

    pub(crate) fn record(&self, publication: &Publication) -> Result<()> {
        let Publication { id, filed_under, standing } = publication;
        let mut record = PublicationFile {
            id: *id,
            server: filed_under.clone(),
            url: None,
            token: None,
            deleted: false,
        };
        match standing {
            PublicationStatus::Published { url, token } => {
                record.url = Some(url.clone());
                record.token = Some(token.clone());
            }
            PublicationStatus::Deleted => record.deleted = true,
            PublicationStatus::Unanswered { .. } | PublicationStatus::Unreadable => {}
        }
        let path = self.record_path(*id, filed_under)?;
        // A thousand deletions would wait long for the disk, and the server remembers them anyway.
        let write = if record.deleted { write_lazily } else { write_whole };
        Ok(write(&path, &serde_json::to_vec(&record)?)?)
    }

    pub(crate) fn record_deletion(&self, publication: &Publication) {
        // A record that stays as it was costs one needless request later.
        self.record(&Publication { standing: PublicationStatus::Deleted, ..publication.clone() })
            .ok();
    }

    /// For a run that never reached its server.
    pub(crate) fn forget(&self, id: Uuid, filed_under: &ServerUrl) {
        if let Ok(path) = self.record_path(id, filed_under) {
            // A record that stays costs one needless request later.
            fs::remove_file(path).ok();
        }
    }

    fn record_path(&self, id: Uuid, filed_under: &ServerUrl) -> Result<PathBuf> {
        self.path(&format!("published/{id}@{}", name_for(filed_under)))
    }
}

/// `None` for a file that is not named as a record is.
fn read(path: &Path) -> Option<Publication> {
    let (id, server) = path.file_name()?.to_str()?.split_once('@')?;
    Some(Publication {
        id: id.parse().ok()?,
        filed_under: server_named(server)?,
        standing: read_standing(path).unwrap_or(PublicationStatus::Unreadable),
    })
}

fn read_standing(path: &Path) -> Option<PublicationStatus> {
    let record: PublicationFile = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    if record.deleted {
        return Some(PublicationStatus::Deleted);
    }
    match record.url.zip(record.token) {
        Some((url, token)) => credential::is_well_formed(&token)
            .then_some(PublicationStatus::Published { url, token }),
        None => Some(PublicationStatus::Unanswered {
            sent_at: fs::metadata(path).ok()?.modified().ok()?,
        }),
    }
}
