//! Rendered pages, by canonical address.
//!
//! A page is current until anything changes, and then the next visitor has it rendered again.
//! Whoever comes meanwhile waits for that same rendering, and thereby shows that the page is in
//! demand. Such a page may lag by a second, so that a stream of uploads does not have it rendered
//! for each of them. A visitor who has a page to themselves always sees the latest change.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use moka::future::Cache;

use super::error::Problem;
use super::rendered::Rendered;
use crate::catalog::Generation;

const BYTES: u64 = 16 << 20;
/// Pages print the date, so none is kept for long.
const KEPT_FOR: Duration = Duration::from_secs(600);
const LAG_IN_DEMAND: Duration = Duration::from_secs(1);

pub(super) struct PageCache {
    entries: Cache<String, Arc<CachedPage>>,
}

/// The site as it was at one moment.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) generation: Generation,
    pub(super) at: Instant,
}

struct CachedPage {
    page: Rendered,
    shows: Moment,
    is_in_demand: AtomicBool,
}

impl PageCache {
    pub(super) fn new() -> Self {
        let weigh = |key: &String, entry: &Arc<CachedPage>| {
            u32::try_from(key.len() + entry.page.weight() + 512).unwrap_or(u32::MAX)
        };
        let entries = Cache::builder().max_capacity(BYTES).weigher(weigh).time_to_live(KEPT_FOR);
        Self { entries: entries.build() }
    }

    /// The page, if it will do for a visitor who came at `now`. One that will not is dropped.
    pub(super) async fn get(&self, key: &str, now: Moment) -> Option<Rendered> {
        let entry = self.entries.get(key).await?;
        if entry.will_do(now) {
            return Some(entry.page.clone());
        }
        self.entries.invalidate(key).await;
        None
    }

    /// For a visitor whom [`Self::get`] gave nothing. `render` runs only if nobody else's does.
    pub(super) async fn render(
        &self,
        key: &str,
        now: Moment,
        render: impl Future<Output = Result<Rendered, Problem>>,
    ) -> Result<Rendered, Problem> {
        let mut rendering = pin!(async {
            let page = render.await?;
            Ok(Arc::new(CachedPage { page, shows: now, is_in_demand: false.into() }))
        });
        loop {
            let entry = self.entries.entry_by_ref(key).or_try_insert_with(&mut rendering).await;
            let entry = entry.map_err(Arc::<Problem>::unwrap_or_clone)?;
            entry.value().is_in_demand.fetch_or(!entry.is_fresh(), Relaxed);
            if entry.value().will_do(now) {
                return Ok(entry.value().page.clone());
            }
            self.entries.invalidate(key).await;
        }
    }
}

impl CachedPage {
    fn will_do(&self, now: Moment) -> bool {
        let may_lag = self.is_in_demand.load(Relaxed) && now.at - self.shows.at < LAG_IN_DEMAND;
        self.shows.generation >= now.generation || may_lag
    }
}

#[cfg(test)]
mod tests {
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
        match cache.get(KEY, now).await {
            Some(page) => page.bytes().len(),
            None => cache.render(KEY, now, rendering).await.ok().unwrap().bytes().len(),
        }
    }

    #[tokio::test]
    async fn a_lone_visitor_gets_the_kept_page_until_something_changes() {
        let (cache, start) = (PageCache::new(), first());
        assert_eq!([visit(&cache, start, 1).await, visit(&cache, start, 2).await], [1, 1]);
        assert_eq!(visit(&cache, changed(start, Duration::ZERO), 3).await, 3);
    }

    #[tokio::test]
    async fn visitors_who_miss_together_share_one_rendering_which_may_then_lag_a_little() {
        let (cache, start) = (PageCache::new(), first());
        assert_eq!(tokio::join!(visit(&cache, start, 1), visit(&cache, start, 2)), (1, 1));
        assert_eq!(visit(&cache, changed(start, LAG_IN_DEMAND / 2), 3).await, 1);
        assert_eq!(visit(&cache, changed(start, LAG_IN_DEMAND), 4).await, 4);
    }

    #[tokio::test]
    async fn a_rendering_that_began_too_long_before_a_change_is_not_shared() {
        let (cache, start) = (PageCache::new(), first());
        let later = changed(start, LAG_IN_DEMAND);
        assert_eq!(tokio::join!(visit(&cache, start, 1), visit(&cache, later, 2)), (1, 2));
    }
}
