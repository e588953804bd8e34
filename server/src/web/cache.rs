//! Rendered pages, by canonical address.
//!
//! A page is current until anything changes, and then the next visitor has it rendered again. So a
//! visitor who has a page to themselves always sees the latest change.
//!
//! Whoever comes while another visitor is being served shows that the page is in demand. Such a
//! page may lag a little: one visitor renews it every second, and the others do not wait for that.
//! A stream of uploads then delays almost nobody.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use moka::Entry;
use moka::future::Cache;
use moka::ops::compute::Op;

use super::error::Problem;
use super::rendered::Rendered;
use crate::catalog::Generation;
use crate::visitor::cores::Cores;

const BYTES: u64 = 16 << 20;
/// Pages print the date, so none is kept for long.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// This long after a page in demand was last known to be right, one visitor renews it.
const DUE_AFTER: Duration = Duration::from_secs(1);
/// From then on, the others wait for that too.
const LONGEST_LAG: Duration = Duration::from_secs(3);

pub(super) struct PageCache {
    entries: Cache<String, Arc<CachedPage>>,
    cores: Arc<Cores>,
}

struct CachedPage {
    page: Rendered,
    generation: Generation,
    usage: Mutex<Usage>,
    /// Held by the visitor who is finding out whether it is still right, and renews it if not.
    renewal: tokio::sync::Mutex<()>,
}

struct Usage {
    was_right_at: Instant,
    is_in_demand: bool,
}

impl PageCache {
    pub(super) fn new(cores: Arc<Cores>) -> Self {
        let weigh = |key: &String, entry: &Arc<CachedPage>| {
            u32::try_from(key.len() + entry.page.weight() + 512).unwrap_or(u32::MAX)
        };
        let entries = Cache::builder().max_capacity(BYTES).weigher(weigh).time_to_live(KEPT_FOR);
        Self { entries: entries.build(), cores }
    }

    /// For a visitor who came `now`. Each of the two futures is awaited only if it must be.
    pub(super) async fn page(
        &self,
        key: &str,
        now: Instant,
        generation: impl Future<Output = Result<Generation, Problem>>,
        rendering: impl Future<Output = Result<Rendered, Problem>> + Send,
    ) -> Result<Rendered, Problem> {
        let kept = self.entries.get(key).await;
        let mut _renewal = None;
        if let Some(kept) = &kept {
            let mut usage = kept.usage();
            let lag = now - usage.was_right_at;
            if usage.is_in_demand && lag < DUE_AFTER {
                return Ok(kept.page.clone());
            }
            _renewal = kept.renewal.try_lock().ok();
            usage.is_in_demand = _renewal.is_none();
            if usage.is_in_demand && lag < LONGEST_LAG {
                return Ok(kept.page.clone());
            }
        }
        // This comes before any queue, so that with the database down nobody waits in one.
        let generation = generation.await?;
        if let Some(kept) = kept.as_ref().filter(|kept| kept.generation >= generation) {
            kept.usage().was_right_at = now;
            return Ok(kept.page.clone());
        }
        // It is boxed, or every cached request would carry the room that rendering needs.
        self.cores.in_one_turn(self.renew(key, now, generation, rendering)).boxed().await
    }

    /// The visitors of one page take turns here, so only the first of them has it rendered.
    async fn renew(
        &self,
        key: &str,
        now: Instant,
        generation: Generation,
        rendering: impl Future<Output = Result<Rendered, Problem>>,
    ) -> Result<Rendered, Problem> {
        let successor = async |kept: Option<Entry<String, Arc<CachedPage>>>| {
            let kept = kept.map(Entry::into_value);
            if let Some(kept) = kept.as_ref().filter(|kept| kept.generation >= generation) {
                kept.usage().is_in_demand = true;
                return Ok(Op::Nop);
            }
            let page = rendering.await?;
            let is_in_demand = kept.is_some_and(|kept| kept.usage().is_in_demand);
            let usage = Mutex::new(Usage { was_right_at: now, is_in_demand });
            Ok(Op::Put(Arc::new(CachedPage { page, generation, usage, renewal: ().into() })))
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
    fn usage(&self) -> MutexGuard<'_, Usage> {
        self.usage.lock().expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::rendered::TEXT;

    /// When a visitor comes, and the generation of the site at that time.
    type Moment = (Instant, Generation);

    fn changed((at, generation): Moment, after: Duration) -> Moment {
        (at + after, generation.next())
    }

    /// Renderings are told apart by their length, and one of length 0 fails. Gives the length of
    /// the page that the visitor gets.
    async fn visit(cache: &PageCache, (now, generation): Moment, length: usize) -> usize {
        let rendering = async {
            tokio::task::yield_now().await;
            let page = (length > 0).then(|| Rendered::new(TEXT, vec![b'x'; length]));
            page.ok_or_else(Problem::no_such_address)
        };
        let page = cache.page("/cpus", now, async { Ok(generation) }, rendering).await;
        page.map_or(0, |page| page.bytes().len())
    }

    fn empty() -> (PageCache, Moment) {
        (PageCache::new(Cores::of_this_machine().into()), (Instant::now(), Generation::FIRST))
    }

    #[tokio::test]
    async fn a_lone_visitor_gets_the_kept_page_until_something_changes() {
        let (cache, start) = empty();
        assert_eq!([visit(&cache, start, 1).await, visit(&cache, start, 2).await], [1, 1]);
        assert_eq!(visit(&cache, changed(start, Duration::ZERO), 3).await, 3);
    }

    #[tokio::test]
    async fn one_visitor_renews_a_page_and_the_others_do_not_wait() {
        let (cache, (start, first)) = empty();
        visit(&cache, (start, first), 1).await;
        // Its age does not matter, as long as it was right a moment ago.
        let checked = (start + 10 * LONGEST_LAG, first);
        visit(&cache, checked, 2).await;
        let due = changed(checked, DUE_AFTER);
        assert_eq!(tokio::join!(visit(&cache, due, 3), visit(&cache, due, 4)), (3, 1));

        // It is now in demand, until nobody comes during a renewal.
        assert_eq!(visit(&cache, changed(due, DUE_AFTER / 2), 5).await, 3);
        let quiet = changed(due, DUE_AFTER);
        assert_eq!(visit(&cache, quiet, 6).await, 6);
        assert_eq!(visit(&cache, changed(quiet, Duration::ZERO), 7).await, 7);
    }

    #[tokio::test]
    async fn nobody_gets_a_page_past_the_longest_lag_or_after_its_renewal_has_failed() {
        let (cache, start) = empty();
        assert_eq!(tokio::join!(visit(&cache, start, 1), visit(&cache, start, 2)), (1, 1));
        let late = changed(start, LONGEST_LAG);
        assert_eq!(tokio::join!(visit(&cache, late, 3), visit(&cache, late, 4)), (3, 3));

        let gone = changed(late, DUE_AFTER);
        assert_eq!(visit(&cache, gone, 0).await, 0);
        assert_eq!(tokio::join!(visit(&cache, gone, 0), visit(&cache, gone, 0)), (0, 0));
    }
}
