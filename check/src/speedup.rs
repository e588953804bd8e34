//! From the CPU time that a cure saves to the gain of the whole run.

use std::time::Duration;

use super::accounts::{Accounts, Estimate};
use super::pricing::Spread;
use super::threads::Threads;

/// No prediction saves more of the run than this. The rest is what no sample shows, such as its start.
const MOST_SAVED: f64 = 0.97;
/// Past this many busy CPUs on average, threads ran side by side.
const SIDE_BY_SIDE: f64 = 1.1;

/// `saved` is in seconds. The ends also take in the doubt about the share itself.
pub(super) fn speedup(
    saved: Spread,
    in_window: Estimate,
    accounts: &Accounts,
    threads: &Threads,
) -> Spread {
    let Estimate { share, low, high } = in_window;
    if share <= 0.0 {
        return Spread { low: 1.0, likely: 1.0, high: 1.0 };
    }
    let of_slow_time =
        saved.map(|seconds| accounts.share_of(Duration::from_secs_f64(seconds)) / share);
    // No cure shortens the time in which the program waits.
    let busy = 1.0 - accounts.waiting().unwrap_or(0.0);
    let mut of_run = Spread {
        low: of_slow_time.low * low * busy,
        likely: of_slow_time.likely * share * busy,
        high: of_slow_time.high * high * busy,
    };
    // Where threads run side by side, no sample shows which of them the run waits for.
    let part_of_run = |time| accounts.part_of_run(time).unwrap_or(0.0);
    let all_threads = part_of_run(accounts.weighed());
    if all_threads > busy * SIDE_BY_SIDE {
        let one_threads_slow_time =
            part_of_run(threads.most_in_suspects()).min(all_threads * share);
        of_run.low = of_run.low.min(busy - part_of_run(threads.most_elsewhere())).max(0.0);
        of_run.high = of_run.high.max(of_slow_time.high * one_threads_slow_time);
    }
    of_run.map(|part| 1.0 / (1.0 - part.min(MOST_SAVED)))
}
