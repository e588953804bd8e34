//! What a server does besides answering.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;
use tracing::{info, warn};

use super::merging::Merging;
use crate::catalog::news::Announcer;
use crate::catalog::rederive::{Broken, renew_stale};
use crate::old_snapshots;
use crate::web::App;

const SECOND: Duration = Duration::from_secs(1);

pub(super) async fn start(app: &Arc<App>, mut merging: Merging) {
    tokio::spawn(repeat("keeping withdrawals", SECOND, async move || merging.go_on().await));

    // The first pass comes before any request. More old snapshots can arrive at any time, from a
    // restored backup or from an older replica that is still running.
    let (db, site, mut damaged) = (app.db.clone(), app.public_url.to_string(), HashSet::new());
    let mut convert = async move || old_snapshots::convert(&db, &site, &mut damaged).await;
    convert().await.ok();
    tokio::spawn(repeat("converting old snapshots", SECOND, convert));

    let (db, cores, mut broken) = (app.db.clone(), app.cores.clone(), Broken::new());
    let renew = async move || renew_stale(&db, &cores, &mut broken).await;
    tokio::spawn(repeat("deriving stale runs", SECOND, renew));

    let (db, catalog, mut announcer) = (app.db.clone(), app.catalog.clone(), Announcer::default());
    let announce = async move || Ok(announcer.catch_up(&db, &catalog).await?);
    tokio::spawn(repeat("updating the feed", 2 * SECOND, announce));

    let db = app.db.clone();
    tokio::spawn(repeat("pruning", 60 * SECOND, async move || Ok(db.prune().await?)));
}

/// Never returns. A failure that keeps coming back is logged once.
async fn repeat(task: &'static str, pause: Duration, mut pass: impl AsyncFnMut() -> Result<()>) {
    let mut last_trouble = None;
    loop {
        let trouble = pass().await.err().map(|error| format!("{error:#}"));
        match &trouble {
            _ if trouble == last_trouble => {}
            Some(trouble) => warn!(task, "{trouble}"),
            None => info!(task, "it works again"),
        }
        last_trouble = trouble;
        sleep(pause).await;
    }
}
