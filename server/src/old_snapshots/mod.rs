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
use std::time::Duration;

use anyhow::Result;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tracing::{error, info, warn};

use crate::db::{Db, DbError};

const PAUSE: Duration = Duration::from_secs(1);

/// Converts what is stored now, and then keeps watch in the background. More can arrive at any time,
/// from a restored backup or from an older replica that is still running.
pub(crate) async fn migrate(db: Db, site: String) {
    let mut migration = Migration { db, site, unreadable: HashSet::new() };
    migration.run().await;
    tokio::spawn(async move {
        loop {
            sleep(PAUSE).await;
            migration.run().await;
        }
    });
}

struct Migration {
    db: Db,
    site: String,
    /// The ids of damaged snapshots, so that each is logged only once.
    unreadable: HashSet<String>,
}

impl Migration {
    async fn run(&mut self) {
        match self.convert_all().await {
            // The rest of the server reports an outage, and the next pass tries again.
            Ok(0) | Err(DbError::Unavailable(_)) => {}
            Ok(snapshots) => info!(snapshots, "converted old snapshots into finished files"),
            Err(error) => warn!(%error, "cannot convert old snapshots"),
        }
    }

    async fn convert_all(&mut self) -> Result<usize, DbError> {
        let mut converted = 0;
        for id in self.db.snapshots_without_files().await? {
            if self.unreadable.contains(&id) {
                continue;
            }
            let (old, site) = (self.db.old_snapshot(&id).await?, self.site.clone());
            let convert = move || -> Result<_> { Ok(files::finish(&old, &site)?.pack()) };
            match spawn_blocking(convert).await.unwrap_or_else(|panic| Err(panic.into())) {
                Ok(files) => {
                    self.db.add_snapshot_files(&id, &files).await?;
                    converted += 1;
                }
                Err(cause) => {
                    error!(snapshot = id, %cause, "a stored snapshot is unreadable");
                    self.unreadable.insert(id);
                }
            }
        }
        Ok(converted)
    }
}
