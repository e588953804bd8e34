//! How the CPU time is spread over threads. That bounds how much of a saving shortens the run.

use std::collections::HashMap;
use std::time::Duration;

use libc::pid_t;

/// Later threads are left out. A program that starts so many has few that its run waits for.
const MOST_THREADS: usize = 4096;

#[derive(Default)]
pub(super) struct Threads(HashMap<pid_t, ThreadSums>);

#[derive(Default)]
struct ThreadSums {
    in_suspects: Duration,
    elsewhere: Duration,
}

impl Threads {
    pub(super) fn add(&mut self, thread: pid_t, cpu: Duration, is_suspect: bool) {
        if self.0.len() < MOST_THREADS || self.0.contains_key(&thread) {
            let sums = self.0.entry(thread).or_default();
            *if is_suspect { &mut sums.in_suspects } else { &mut sums.elsewhere } += cpu;
        }
    }

    /// The most that one thread spent in copies that may be slow. The others may wait for just that.
    pub(super) fn most_in_suspects(&self) -> Duration {
        self.0.values().map(|sums| sums.in_suspects).max().unwrap_or_default()
    }

    /// The most that one thread spent on anything else, which no cure need shorten.
    pub(super) fn most_elsewhere(&self) -> Duration {
        self.0.values().map(|sums| sums.elsewhere).max().unwrap_or_default()
    }
}
