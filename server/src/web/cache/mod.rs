//! Rendered pages, by canonical address.
//!
//! A page is current until anything changes, and then the next visitor has it rendered again.
//! Whoever comes meanwhile gets the previous rendering, and thereby shows that the page is in
//! demand. Such a page is renewed once a second in the background, so that a stream of uploads
//! delays nobody. A visitor who has a page to themselves always sees the latest change.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use moka::future::Cache;
use moka::ops::compute::Op;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::error::Problem;
use super::rendered::Rendered;
use crate::catalog::Generation;

const BYTES: u64 = 16 << 20;
/// Pages print the date, so none is kept for long.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// How long a page in demand is served without asking whether anything has changed.
const REST: Duration = Duration::from_secs(1);
/// No page is served later than this after it was last known to be right.
const LONGEST_LAG: Duration = Duration::from_secs(3);

pub(super) struct PageCache {
    entries: Cache<String, Arc<CachedPage>>,
}

struct CachedPage {
    page: Rendered,
    generation: Generation,
    rendered_at: Instant,
    /// When the page was last known to be right.
    checked_at: Instant,
    /// Whether anyone came while this entry was being made.
    in_demand: bool,
    /// Held by the visitor who is making this entry's successor.
    renewal: Arc<Mutex<()>>,
    asked_for_during_renewal: AtomicBool,
}

/// Tells other visitors that a page is being renewed.
pub(super) type Renewal = OwnedMutexGuard<()>;

pub(super) enum Lookup {
    Hit(Rendered),
    /// Good enough for this visitor, who is to have it renewed for the next.
    Due(Rendered, Renewal),
    /// The caller is to [`PageCache::renew`] the page, and to keep the renewal until then.
    Miss(Option<Renewal>),
}

impl PageCache {
    pub(super) fn new() -> Self {
        let weigh = |key: &String, entry: &Arc<CachedPage>| {
            u32::try_from(key.len() + entry.page.weight() + 512).unwrap_or(u32::MAX)
        };
        Self { entries: Cache::builder().max_capacity(BYTES).weigher(weigh).build() }
    }

    /// `current` is `None` when only the database could say which generation is.
    pub(super) async fn look_up(
        &self,
        key: &str,
        current: Option<Generation>,
        now: Instant,
    ) -> Lookup {
        let Some(entry) = self.entries.get(key).await else { return Lookup::Miss(None) };
        let lag = now - entry.checked_at;
        let is_current = current.is_some_and(|generation| entry.shows(generation, now));
        if is_current || (entry.in_demand && lag < REST) {
            return Lookup::Hit(entry.page.clone());
        }
        match entry.renewal.clone().try_lock_owned() {
            Ok(renewal) if entry.in_demand && lag < LONGEST_LAG => {
                Lookup::Due(entry.page.clone(), renewal)
            }
            Ok(renewal) => Lookup::Miss(Some(renewal)),
            Err(_) if lag < LONGEST_LAG => {
                entry.asked_for_during_renewal.store(true, Relaxed);
                Lookup::Hit(entry.page.clone())
            }
            Err(_) => Lookup::Miss(None),
        }
    }

    pub(super) async fn current(
        &self,
        key: &str,
        generation: Generation,
        now: Instant,
    ) -> Option<Rendered> {
        let entry = self.entries.get(key).await?;
        entry.shows(generation, now).then(|| entry.page.clone())
    }

    /// The page, if it needs no rendering to show `generation`, which was current at `now`.
    pub(super) async fn confirm(
        &self,
        key: &str,
        generation: Generation,
        now: Instant,
    ) -> Option<Rendered> {
        let page = self.current(key, generation, now).await?;
        self.renew(key, generation, now, async { Ok(page) }).await.ok()
    }

    /// The page as of `generation`, which was current at `now`. Calls for one key take turns, so
    /// only the first of them runs `render`.
    pub(super) async fn renew(
        &self,
        key: &str,
        generation: Generation,
        now: Instant,
        render: impl Future<Output = Result<Rendered, Problem>>,
    ) -> Result<Rendered, Problem> {
        let successor = async |old: Option<moka::Entry<String, Arc<CachedPage>>>| {
            let old = old.map(moka::Entry::into_value);
            let (page, generation, rendered_at) = match &old {
                Some(old) if old.shows(generation, now) => {
                    (old.page.clone(), old.generation, old.rendered_at)
                }
                _ => (render.await?, generation, now),
            };
            Ok(Op::Put(Arc::new(CachedPage {
                page,
                generation,
                rendered_at,
                checked_at: now,
                in_demand: old.is_some_and(|old| old.asked_for_during_renewal.load(Relaxed)),
                renewal: Arc::default(),
                asked_for_during_renewal: AtomicBool::new(false),
            })))
        };
        match self.entries.entry_by_ref(key).and_try_compute_with(successor).await {
            Ok(stored) => Ok(stored.unwrap().value().page.clone()),
            Err(problem) => {
                // The page may be of a run that has just been deleted.
                self.entries.invalidate(key).await;
                Err(problem)
            }
        }
    }
}

impl CachedPage {
    fn shows(&self, generation: Generation, now: Instant) -> bool {
        self.generation >= generation && now - self.rendered_at < KEPT_FOR
    }
}

#[cfg(test)]
mod tests;
