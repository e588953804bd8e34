//! Announces each change of standing once, whichever replica sees it first.
//!
//! Entries are stored, since a reader has their ids: working them out again from the runs that are
//! left after a deletion would announce old news anew.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::sleep;
use tracing::warn;

use super::Catalog;
use crate::db::{Db, DbError, FeedEntry, NewFeedEntry};
use crate::document::{Position, Standings};

const PAUSE: Duration = Duration::from_secs(30);
/// Of each stepping or build, so that a network that keeps changing its mind cannot fill the feed.
const KEPT_ENTRIES: i32 = 5;

/// Never returns. It dates the news by when it happened, even if nobody reads the feed just then.
pub(crate) async fn keep_announcing(db: Db, catalog: Catalog) {
    loop {
        sleep(PAUSE).await;
        if let Err(error) = announce(&db, &catalog).await {
            warn!(%error, "cannot bring the feed up to date");
        }
    }
}

pub(crate) async fn announce(db: &Db, catalog: &Catalog) -> Result<(), DbError> {
    // Whoever got in between may have seen fewer runs, so it takes another look.
    if !try_to_announce(db, catalog).await? {
        try_to_announce(db, catalog).await?;
    }
    Ok(())
}

/// False if another server announced something of the same subject meanwhile.
async fn try_to_announce(db: &Db, catalog: &Catalog) -> Result<bool, DbError> {
    // In this order, so that no entry rests on an older state than the one before it.
    let entries = db.feed_entries().await?;
    catalog.refresh().await?;
    let positions = catalog.read(Position::all).await;

    let mut latest = HashMap::<&str, &FeedEntry>::new();
    for entry in &entries {
        latest.entry(&entry.subject).or_insert(entry);
    }
    let mut is_whole = true;
    for position in &positions {
        let last = latest.remove(position.key.as_str());
        let before = last.and_then(|last| serde_json::from_str(&last.standings).ok());
        let before: Standings = before.unwrap_or_default();
        if before != position.standings {
            let number = last.map_or(1, |last| last.number + 1);
            let entry = NewFeedEntry {
                subject: &position.key,
                number,
                standings: serde_json::to_string(&position.standings).expect("its keys are text"),
                family: position.family.as_deref(),
                path: &position.path,
                title: position.title(&before),
                summary: &position.summary,
            };
            is_whole &= db.add_feed_entry(&entry).await?;
            db.forget_feed_entries(&position.key, number - KEPT_ENTRIES).await?;
        }
    }
    // Whatever has no run left leaves no trace.
    for (subject, last) in latest {
        db.forget_feed_entries(subject, last.number).await?;
    }
    Ok(is_whole)
}
