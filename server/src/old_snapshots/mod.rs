//! Turns snapshots of formats 1 to 3 into finished files. Those formats stored a page as data, which
//! the server drew on each request.
//!
//! The files must equal, byte for byte, what version 0.1 served. So this folder has its own copy of
//! that version's wording, charts, templates and style sheet, and uses none of the live ones. Do not
//! bring it up to date, and do not import from it.

mod chart_file;
mod files;
mod format_1;
mod page;

use std::collections::HashSet;

use anyhow::Result;
use tokio::task::spawn_blocking;
use tracing::{error, info};

use crate::db::Db;

/// Converts all that lack their files. `damaged` keeps the ids of those that cannot be read, so
/// that each is logged only once.
pub(crate) async fn convert(db: &Db, site: &str, damaged: &mut HashSet<String>) -> Result<()> {
    let mut ids = db.snapshots_without_files().await?;
    ids.retain(|id| !damaged.contains(id));
    for id in ids {
        let (old, site) = (db.old_snapshot(&id).await?, site.to_owned());
        let convert = move || -> Result<_> { Ok(files::finish(&old, &site)?.pack()) };
        match spawn_blocking(convert).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(files) => {
                db.add_snapshot_files(&id, &files).await?;
                info!(snapshot = id, "converted an old snapshot into finished files");
            }
            Err(cause) => {
                error!(snapshot = id, %cause, "a stored snapshot is unreadable");
                damaged.insert(id);
            }
        }
    }
    Ok(())
}
