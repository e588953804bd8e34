//! Keeps this server's index of runs in step with the database. The index is only a cache: a
//! restart rebuilds it, and every replica follows the same log of changes.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use tokio::task::block_in_place;

use crate::cohort::Index;
use crate::db::{Changes, Db, DbError, LogPosition};
use crate::visitor::cores::Cores;

/// How long another replica's write may go unnoticed.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// Well within the hour for which the log is kept.
const LOG_TRUSTED_FOR: Duration = Duration::from_secs(1800);

/// Rises whenever anything that pages show has changed.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Generation(u64);

impl Generation {
    pub(crate) const FIRST: Self = Self(0);

    pub(crate) const fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

pub(crate) struct Catalog {
    db: Db,
    index: RwLock<Index>,
    own_writes: AtomicU64,
    synced: Mutex<Option<Synced>>,
    follower: tokio::sync::Mutex<LogFollower>,
    cores: Arc<Cores>,
}

#[derive(Clone, Copy)]
struct Synced {
    at: Instant,
    own_writes: u64,
    generation: Generation,
}

#[derive(Default)]
struct LogFollower {
    position: Option<LogPosition>,
    failed_at: Option<Instant>,
}

impl Catalog {
    pub(crate) fn new(db: Db, cores: Arc<Cores>) -> Arc<Self> {
        Arc::new(Self {
            db,
            index: RwLock::default(),
            own_writes: AtomicU64::new(0),
            synced: Mutex::new(None),
            follower: tokio::sync::Mutex::default(),
            cores,
        })
    }

    /// Makes the next reader see what this server has just written.
    pub(crate) fn note_write(&self) {
        self.own_writes.fetch_add(1, SeqCst);
    }

    /// How long ago the index was last known to match the database.
    pub(crate) fn age(&self) -> Duration {
        self.synced().map_or(Duration::MAX, |synced| synced.at.elapsed())
    }

    /// Asks the database only if this server has written, or has not asked for a while.
    pub(crate) async fn sync(self: &Arc<Self>) -> Result<Generation, DbError> {
        let is_fresh = |synced: &Synced| {
            synced.own_writes == self.own_writes.load(SeqCst) && synced.at.elapsed() < FRESH_FOR
        };
        match self.synced().filter(is_fresh) {
            Some(synced) => Ok(synced.generation),
            None => self.refresh().await,
        }
    }

    /// Always asks the database, so it sees whatever any process has committed by now.
    pub(crate) async fn refresh(self: &Arc<Self>) -> Result<Generation, DbError> {
        // In a task of its own, so that a visitor who leaves cannot cut a reload short.
        tokio::spawn(self.clone().follow(Instant::now())).await.expect("syncing does not panic")
    }

    /// Counting takes milliseconds, so it needs one of the asking network's cores.
    pub(crate) async fn read<T>(&self, read: impl FnOnce(&Index) -> T) -> T {
        self.cores.run(|| read(&self.index.read().expect("no writer panics"))).await
    }

    fn synced(&self) -> Option<Synced> {
        *self.synced.lock().expect("no holder panics")
    }

    async fn follow(self: Arc<Self>, asked_at: Instant) -> Result<Generation, DbError> {
        let mut follower = self.follower.lock().await;
        // Those who queued share the outcome of the attempt that they waited for.
        let last = self.synced();
        if let Some(last) = last.filter(|last| last.at >= asked_at) {
            return Ok(last.generation);
        }
        if follower.failed_at.is_some_and(|at| at >= asked_at) {
            return Err(DbError::Unavailable("an attempt failed a moment ago".into()));
        }
        let (at, own_writes) = (Instant::now(), self.own_writes.load(SeqCst));
        let recent = last.is_some_and(|last| last.at.elapsed() < LOG_TRUSTED_FOR);
        let outcome = self.catch_up(follower.position.as_ref().filter(|_| recent)).await;
        let (position, changed) =
            outcome.inspect_err(|_| follower.failed_at = Some(Instant::now()))?;
        follower.position = Some(position);
        let previous = last.map_or(Generation::FIRST, |last| last.generation);
        let generation = if changed { previous.next() } else { previous };
        *self.synced.lock().expect("no holder panics") =
            Some(Synced { at, own_writes, generation });
        Ok(generation)
    }

    async fn catch_up(&self, since: Option<&LogPosition>) -> Result<(LogPosition, bool), DbError> {
        let (position, changes) = self.db.changes(since).await?;
        match changes {
            Changes::Runs(ids) if ids.is_empty() => return Ok((position, false)),
            Changes::Runs(ids) => {
                let listings = self.db.listings(&ids).await?;
                block_in_place(|| {
                    let mut index = self.index.write().expect("no writer panics");
                    let runs = index.compact(&listings);
                    index.replace(&ids, runs);
                });
            }
            Changes::Everything => {
                let (mut fresh, mut runs, mut after) = (Index::default(), Vec::new(), 0);
                while let Some((listings, last)) = self.db.listings_after(after).await? {
                    after = last;
                    runs.extend(fresh.compact(&listings));
                }
                block_in_place(|| {
                    // The old one goes first, so that memory never holds both.
                    let mut index = self.index.write().expect("no writer panics");
                    *index = fresh;
                    index.replace(&[], runs);
                });
            }
        }
        Ok((position, true))
    }
}
