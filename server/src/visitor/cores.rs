//! Shares the processor's cores between networks.
//!
//! Heavy work first takes one of its network's turns, and then a core. A network has turns for
//! half of the cores, so a flood queues behind itself and leaves the other half to everyone else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::block_in_place;

use crate::visitor::secrets::Network;

tokio::task_local! {
    // Set around each request rather than passed along, so that no handler can forget it.
    static ASKER: Network;
    // Set while a task holds a turn for several pieces of work.
    static HELD: Arc<Turn>;
}

type Turn = OwnedSemaphorePermit;

/// Charges `network` with whatever `request` computes.
pub(crate) fn on_behalf_of<F: Future>(
    network: Network,
    request: F,
) -> impl Future<Output = F::Output> {
    ASKER.scope(network, request)
}

pub(crate) struct Cores {
    free: Semaphore,
    count: usize,
    /// `None` stands for the server's own work.
    turns: Mutex<HashMap<Option<Network>, Weak<Semaphore>>>,
}

impl Cores {
    pub(crate) fn of_this_machine() -> Self {
        Self::new(std::thread::available_parallelism().map_or(1, usize::from))
    }

    fn new(cores: usize) -> Self {
        // On a single core the scheduler shares it between two threads.
        let cores = cores.max(2);
        Self { free: Semaphore::new(cores), count: cores, turns: Mutex::default() }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Runs `work` on this thread, while another thread takes over its async tasks. Running only so
    /// much at once also bounds the memory that it takes.
    pub(crate) async fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let _permits = (self.turn().await, self.free.acquire().await);
        block_in_place(work)
    }

    /// Waits for a turn once, and keeps it for all of `job`. A job that other networks may be
    /// waiting for must not go back to the end of its own network's queue halfway.
    pub(crate) async fn in_one_turn<T>(&self, job: impl Future<Output = T>) -> T {
        HELD.scope(self.turn().await, job).await
    }

    async fn turn(&self) -> Arc<Turn> {
        if let Ok(held) = HELD.try_with(Arc::clone) {
            return held;
        }
        let turns = self.turns_of(ASKER.try_with(|network| *network).ok());
        Arc::new(turns.acquire_owned().await.expect("it is never closed"))
    }

    fn turns_of(&self, asker: Option<Network>) -> Arc<Semaphore> {
        let mut all = self.turns.lock().expect("no holder panics");
        if let Some(turns) = all.get(&asker).and_then(Weak::upgrade) {
            return turns;
        }
        // Networks with nothing under way are forgotten whenever the map would have to grow.
        if all.len() == all.capacity() {
            all.retain(|_, turns| turns.strong_count() > 0);
        }
        let turns = Arc::new(Semaphore::new(self.count / 2));
        all.insert(asker, Arc::downgrade(&turns));
        turns
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;
    use tokio::sync::oneshot;

    use super::*;

    /// Starts work that lasts until the sender is dropped.
    async fn occupy(cores: &Arc<Cores>, network: i64) -> mpsc::Sender<()> {
        let (started, has_started) = oneshot::channel();
        let (release, released) = mpsc::channel();
        let cores = cores.clone();
        tokio::spawn(on_behalf_of(Network(network), async move {
            let work = move || {
                started.send(()).unwrap();
                released.recv().ok();
            };
            cores.run(work).await;
        }));
        has_started.await.unwrap();
        release
    }

    fn has_a_turn(cores: &Cores, network: i64) -> bool {
        on_behalf_of(Network(network), cores.turn()).now_or_never().is_some()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn one_network_gets_half_of_the_cores_and_others_do_not_wait_for_it() {
        let cores = Arc::new(Cores::new(4));
        let _first = occupy(&cores, 1).await;
        assert!(has_a_turn(&cores, 1));
        let _second = occupy(&cores, 1).await;
        assert!(!has_a_turn(&cores, 1));
        assert_eq!(on_behalf_of(Network(2), cores.run(|| 7)).await, 7);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_job_does_all_its_work_in_the_turn_that_it_holds() {
        let cores = Cores::new(2);
        let job = async {
            let first = cores.run(|| 1).await;
            assert_eq!(cores.turns_of(Some(Network(1))).available_permits(), 0);
            first + cores.run(|| 2).await
        };
        assert_eq!(on_behalf_of(Network(1), cores.in_one_turn(job)).await, 3);
        assert!(has_a_turn(&cores, 1));
    }

    #[test]
    fn idle_networks_are_forgotten() {
        let cores = Cores::new(2);
        assert!((0..1000).all(|network| has_a_turn(&cores, network)));
        assert!(cores.turns.lock().unwrap().len() < 10);
    }
}
