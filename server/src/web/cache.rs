//! Rendered pages, by canonical address.
//!
//! A page is current until anything changes, and then the next visitor has it rendered again. So a
//! visitor who has a page to themselves always sees the latest change.
//!
//! Whoever comes during a rendering shows that the page is in demand. Such a page may lag a little:
//! once a second one visitor renews it, and the others do not wait for that. A stream of uploads
//! then delays almost nobody.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use moka::Entry;
use moka::future::Cache;
use moka::ops::compute::Op;

use super::error::Problem;
use super::rendered::Rendered;
use crate::catalog::Generation;

const BYTES: u64 = 16 << 20;
/// Pages print the date, so none is kept for long.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// The age at which a page in demand is renewed, and that from which visitors wait for it.
const DUE_AFTER: Duration = Duration::from_secs(1);
const LONGEST_LAG: Duration = Duration::from_secs(3);

pub(super) struct PageCache {
    entries: Cache<String, Arc<CachedPage>>,
}

/// The site as it was at one moment.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) generation: Generation,
    pub(super) at: Instant,
}

pub(super) struct CachedPage {
    pub(super) page: Rendered,
    shows: Moment,
    is_in_demand: AtomicBool,
    /// Those who came after it was due. The first of them renews it.
    late_visitors: AtomicUsize,
}

impl PageCache {
    pub(super) fn new() -> Self {
        let weigh = |key: &String, entry: &Arc<CachedPage>| {
            u32::try_from(key.len() + entry.page.weight() + 512).unwrap_or(u32::MAX)
        };
        let entries = Cache::builder().max_capacity(BYTES).weigher(weigh).time_to_live(KEPT_FOR);
        Self { entries: entries.build() }
    }

    /// The last rendering, however old it is.
    pub(super) async fn get(&self, key: &str) -> Option<Arc<CachedPage>> {
        self.entries.get(key).await
    }

    /// Visitors of one page take turns here, so `rendering` runs only if no other has just done.
    pub(super) async fn renew(
        &self,
        key: &str,
        now: Moment,
        rendering: impl Future<Output = Result<Rendered, Problem>>,
    ) -> Result<Rendered, Problem> {
        let successor = async |kept: Option<Entry<String, Arc<CachedPage>>>| {
            let kept = kept.map(Entry::into_value);
            if let Some(kept) = kept.as_ref().filter(|kept| kept.will_do(now)) {
                kept.is_in_demand.store(true, Relaxed);
                return Ok(Op::Nop);
            }
            let page = rendering.await?;
            let others_came = kept.is_some_and(|kept| kept.late_visitors.load(Relaxed) > 1);
            let (is_in_demand, late_visitors) = (others_came.into(), 0.into());
            Ok(Op::Put(Arc::new(CachedPage { page, shows: now, is_in_demand, late_visitors })))
        };
        match self.entries.entry_by_ref(key).and_try_compute_with(successor).await {
            Ok(stored) => Ok(stored.unwrap().value().page.clone()),
            Err(problem) => {
                // The page may be that of a run which has just been deleted.
                self.entries.invalidate(key).await;
                Err(problem)
            }
        }
    }
}

impl CachedPage {
    /// Whether a visitor who came at this time gets it, whatever has changed.
    pub(super) fn may_lag(&self, at: Instant) -> bool {
        let age = at - self.shows.at;
        if !self.is_in_demand.load(Relaxed) || age >= LONGEST_LAG {
            return false;
        }
        age < DUE_AFTER || self.late_visitors.fetch_add(1, Relaxed) > 0
    }

    pub(super) fn will_do(&self, now: Moment) -> bool {
        let is_recent = self.is_in_demand.load(Relaxed) && now.at - self.shows.at < DUE_AFTER;
        self.shows.generation >= now.generation || is_recent
    }
}

#[cfg(test)]
mod tests {
    use axum::http::StatusCode;

    use super::*;
    use crate::web::rendered::TEXT;

    const KEY: &str = "/cpus";

    fn first() -> Moment {
        Moment { generation: Generation::FIRST, at: Instant::now() }
    }

    fn changed(before: Moment, after: Duration) -> Moment {
        Moment { generation: before.generation.next(), at: before.at + after }
    }

    /// Renderings are told apart by their length. Gives that of the page which the visitor gets.
    async fn visit(cache: &PageCache, now: Moment, length: usize) -> usize {
        let rendering = async {
            tokio::task::yield_now().await;
            Ok(Rendered::new(TEXT, vec![b'x'; length]))
        };
        match cache.get(KEY).await.filter(|kept| kept.may_lag(now.at) || kept.will_do(now)) {
            Some(kept) => kept.page.bytes().len(),
            None => cache.renew(KEY, now, rendering).await.ok().unwrap().bytes().len(),
        }
    }

    /// A cache whose page has the length 1, and is in demand.
    async fn in_demand() -> (PageCache, Moment) {
        let (cache, start) = (PageCache::new(), first());
        assert_eq!(tokio::join!(visit(&cache, start, 1), visit(&cache, start, 2)), (1, 1));
        (cache, start)
    }

    #[tokio::test]
    async fn a_lone_visitor_gets_the_kept_page_until_something_changes() {
        let (cache, start) = (PageCache::new(), first());
        assert_eq!([visit(&cache, start, 1).await, visit(&cache, start, 2).await], [1, 1]);
        assert_eq!(visit(&cache, changed(start, Duration::ZERO), 3).await, 3);
    }

    #[tokio::test]
    async fn one_visitor_renews_a_page_in_demand_and_the_others_do_not_wait() {
        let (cache, start) = in_demand().await;
        assert_eq!(visit(&cache, changed(start, DUE_AFTER / 2), 3).await, 1);
        let due = changed(start, DUE_AFTER);
        assert_eq!(tokio::join!(visit(&cache, due, 4), visit(&cache, due, 5)), (4, 1));

        // It stays in demand until nobody comes during a renewal.
        assert_eq!(visit(&cache, changed(due, Duration::ZERO), 6).await, 4);
        let quiet = changed(due, DUE_AFTER);
        assert_eq!(visit(&cache, quiet, 7).await, 7);
        assert_eq!(visit(&cache, changed(quiet, Duration::ZERO), 8).await, 8);
    }

    #[tokio::test]
    async fn nobody_gets_a_page_past_the_longest_lag_or_after_its_renewal_has_failed() {
        let (cache, start) = in_demand().await;
        let late = changed(start, LONGEST_LAG);
        assert_eq!(tokio::join!(visit(&cache, late, 3), visit(&cache, late, 4)), (3, 3));

        let gone = async { Err(Problem::new(StatusCode::GONE, "it was deleted")) };
        assert!(cache.renew(KEY, changed(late, DUE_AFTER), gone).await.is_err());
        assert!(cache.get(KEY).await.is_none());
    }
}
