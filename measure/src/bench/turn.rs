//! Times a turn of a trial, without the time that other programs took the core for.

#![allow(unsafe_code)]

use std::mem;

use crate::timer::{Stopwatch, Timer};

pub(super) struct TurnTimer {
    timer: Timer,
    /// Whether another program ran during the last turn. It will also have disturbed the caches.
    pub(super) was_preempted: bool,
}

impl TurnTimer {
    pub(super) fn new(timer: Timer) -> Self {
        Self { timer, was_preempted: false }
    }
}

impl Stopwatch for TurnTimer {
    /// A turn that was preempted counts by its CPU time. One that slept of its own accord does not,
    /// since that wait is part of what the function costs.
    fn nanoseconds(&mut self, work: impl FnOnce()) -> f64 {
        let (switches_before, cpu_before) = (Switches::so_far(), cpu_nanoseconds());
        let elapsed = self.timer.nanoseconds(work);
        let (cpu_after, switches_after) = (cpu_nanoseconds(), Switches::so_far());
        self.was_preempted = switches_after.forced > switches_before.forced;
        let has_slept = switches_after.voluntary > switches_before.voluntary;
        if self.was_preempted && !has_slept && cpu_after > cpu_before {
            elapsed.min((cpu_after - cpu_before) as f64)
        } else {
            elapsed
        }
    }
}

/// How often this process has left the core.
struct Switches {
    voluntary: i64,
    forced: i64,
}

impl Switches {
    fn so_far() -> Self {
        // SAFETY: zeros are a valid `rusage`, and the call writes to that alone.
        let usage = unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage
        };
        Self { voluntary: usage.ru_nvcsw, forced: usage.ru_nivcsw }
    }
}

/// Of the whole process, so that a function cannot hide its work in another thread.
fn cpu_nanoseconds() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes to `time` alone.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
