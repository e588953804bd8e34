//! Announces each change of standing once, whichever replica sees it first.
//!
//! Entries are stored, since a reader has their ids: working them out again from the runs that are
//! left after a deletion would announce old news anew.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::Offset;

use super::{Catalog, Generation};
use crate::db::{Db, DbError, FeedEntry, NewFeedEntry};
use crate::document::{Position, Standings};

/// How often the entries of deleted runs are looked for. That reads every run.
const TIDYING_PAUSE: Duration = Duration::from_secs(600);
/// Of each stepping or build, so that a network that keeps changing its mind cannot fill the feed.
const KEPT_ENTRIES: i32 = 5;
/// Once a day has this many entries, news of the rows that lists fold away waits for the next. So
/// all of a lab's steppings are announced, and yet one network cannot fill the feed.
const BUSY_DAY: usize = 40;

#[derive(Default)]
pub(crate) struct Announcer {
    /// The last state of the index whose news is all in the feed.
    announced: Option<Generation>,
    tidied_at: Option<Instant>,
}

impl Announcer {
    /// This also keeps an idle server's index up to date, which spares the next visitor a reload.
    pub(crate) async fn catch_up(
        &mut self,
        db: &Db,
        catalog: &Arc<Catalog>,
    ) -> Result<(), DbError> {
        let tidies = self.tidied_at.is_none_or(|at| at.elapsed() >= TIDYING_PAUSE);
        let generation = Some(catalog.sync().await?);
        if (generation != self.announced || tidies) && announce(db, catalog, tidies).await? {
            self.announced = generation;
        }
        if tidies {
            self.tidied_at = Some(Instant::now());
        }
        Ok(())
    }
}

/// False if another server announced something of the same subject meanwhile.
async fn announce(db: &Db, catalog: &Arc<Catalog>, tidies: bool) -> Result<bool, DbError> {
    // In this order, so that no entry rests on an older state than the one before it.
    let entries = db.feed_entries().await?;
    catalog.refresh().await?;
    let positions = catalog.read(Position::all).await;

    let today = Offset::UTC.to_datetime(Timestamp::now()).date().to_string();
    let mut is_whole = true;
    for entry in news(&entries, &positions, &today) {
        is_whole &= db.add_feed_entry(&entry).await?;
        db.forget_feed_entries(entry.subject, entry.number - KEPT_ENTRIES).await?;
    }
    // The feed leaves out a subject that has no listed run. Its entries are kept while a hidden
    // run could bring it back, or it would be announced as a first result again.
    let listed: HashSet<_> = positions.iter().map(|position| &position.key).collect();
    let subjects = entries.into_iter().map(|entry| entry.subject);
    let unlisted: Vec<_> = subjects.filter(|subject| !listed.contains(subject)).collect();
    if tidies && !unlisted.is_empty() {
        db.forget_subjects_without_runs(&unlisted).await?;
    }
    Ok(is_whole)
}

/// An entry for each position that has changed since its last one. `entries` has the newest first.
fn news<'a>(
    entries: &[FeedEntry],
    positions: &'a [Position],
    today: &str,
) -> Vec<NewFeedEntry<'a>> {
    let latest: HashMap<_, _> = entries.iter().rev().map(|entry| (&entry.subject, entry)).collect();
    let mut known: HashSet<_> = latest.keys().map(|key| Position::cohort_in(key)).collect();
    let earlier_today = entries.iter().filter(|entry| entry.announced_on == today).count();
    let mut news = Vec::new();
    for position in positions {
        let last = latest.get(&position.key);
        let before = last.and_then(|last| serde_json::from_str(&last.standings).ok());
        let before: Standings = before.unwrap_or_default();
        let must_wait = position.is_folded && earlier_today + news.len() >= BUSY_DAY;
        if before != position.standings && !must_wait {
            let is_first = known.insert(Position::cohort_in(&position.key));
            news.push(NewFeedEntry {
                subject: &position.key,
                number: last.map_or(1, |last| last.number + 1),
                standings: serde_json::to_string(&position.standings).expect("its keys are text"),
                family: position.family.as_deref(),
                path: &position.path,
                title: position.title(&before, is_first),
                summary: &position.summary,
            });
        }
    }
    news
}

#[cfg(test)]
mod tests;
