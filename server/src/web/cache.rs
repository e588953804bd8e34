//! Rendered pages, by canonical address.
//!
//! A page is current until anything changes. A popular one may then lag a little and be renewed in
//! the background, so that a stream of uploads costs one rendering a second and delays nobody.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::App;
use super::error::Problem;
use super::rendered::Rendered;
use crate::catalog::Generation;

const BYTES: u64 = 24 << 20;
/// Pages print the date.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// Requests within [`LONGEST_LAG`].
const POPULAR_FROM: u32 = 50;
const RENEW_AFTER: Duration = Duration::from_secs(1);
const LONGEST_LAG: Duration = Duration::from_secs(3);

pub(super) struct PageCache {
    entries: moka::sync::Cache<String, Arc<Entry>>,
    /// Requests for one page wait for one rendering, and only so many pages render at once.
    turns: [tokio::sync::Mutex<()>; 8],
    hasher: RandomState,
}

struct Entry {
    page: Rendered,
    generation: Generation,
    rendered_at: Instant,
    /// The page was right at this moment.
    true_at: Instant,
    demand: Demand,
    renewing: AtomicBool,
}

struct Demand {
    since: Instant,
    requests: AtomicU32,
    was_popular: bool,
}

impl Demand {
    /// Counts a request, and says whether the page is popular.
    fn count(&self) -> bool {
        self.requests.load(Relaxed) >= POPULAR_FROM || {
            self.requests.fetch_add(1, Relaxed);
            self.was_popular
        }
    }

    /// For the page's next rendering. Old requests are forgotten.
    fn carried_over(old: Option<&Self>) -> Self {
        let requests = old.map_or(0, |old| old.requests.load(Relaxed));
        match old {
            Some(old) if old.since.elapsed() < LONGEST_LAG => {
                Self { requests: requests.into(), ..*old }
            }
            _ => Self {
                since: Instant::now(),
                requests: 1.into(),
                was_popular: requests >= POPULAR_FROM,
            },
        }
    }
}

impl PageCache {
    pub(super) fn new() -> Self {
        let weigh =
            |key: &String, entry: &Arc<Entry>| (key.len() + entry.page.weight() + 512) as u32;
        let entries = moka::sync::Cache::builder().max_capacity(BYTES).weigher(weigh).build();
        Self { entries, turns: Default::default(), hasher: RandomState::new() }
    }
}

impl App {
    /// `render` runs only if it must, and only once the index is up to date.
    pub(super) async fn cached<F>(
        self: &Arc<Self>,
        key: String,
        render: impl FnOnce(Arc<App>) -> F + Send + 'static,
    ) -> Result<Rendered, Problem>
    where
        F: Future<Output = Result<Rendered, Problem>> + Send + 'static,
    {
        if let Some(entry) =
            self.cache.entries.get(&key).filter(|entry| entry.rendered_at.elapsed() < KEPT_FOR)
        {
            let popular = entry.demand.count();
            let age = entry.true_at.elapsed();
            if popular && age < LONGEST_LAG {
                if age > RENEW_AFTER && !entry.renewing.swap(true, Relaxed) {
                    tokio::spawn(self.clone().renew(key, render));
                }
                return Ok(entry.page.clone());
            }
            if !popular && self.catalog.known_generation() == Some(entry.generation) {
                return Ok(entry.page.clone());
            }
        }
        // Boxed, or every cached request would carry the room that rendering needs.
        Box::pin(self.clone().renew(key, render)).await
    }

    async fn renew<F>(
        self: Arc<Self>,
        key: String,
        render: impl FnOnce(Arc<App>) -> F,
    ) -> Result<Rendered, Problem>
    where
        F: Future<Output = Result<Rendered, Problem>>,
    {
        let (cache, asked_at) = (&self.cache, Instant::now());
        // Before the queue, so that with the database down nobody waits in it.
        let generation = self.catalog.sync().await?;
        let _turn =
            cache.turns[cache.hasher.hash_one(&key) as usize % cache.turns.len()].lock().await;
        let old = cache.entries.get(&key);
        let demand = Demand::carried_over(old.as_ref().map(|old| &old.demand));
        let (page, generation, rendered_at) = match old {
            Some(old) if old.generation >= generation && old.rendered_at.elapsed() < KEPT_FOR => {
                (old.page.clone(), old.generation, old.rendered_at)
            }
            _ => (
                render(self.clone()).await.inspect_err(|_| cache.entries.invalidate(&key))?,
                generation,
                asked_at,
            ),
        };
        let renewing = false.into();
        let entry = Entry {
            page: page.clone(),
            generation,
            rendered_at,
            true_at: asked_at,
            demand,
            renewing,
        };
        cache.entries.insert(key, Arc::new(entry));
        Ok(page)
    }
}
