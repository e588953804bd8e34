//! When to take samples. The times are random and independent of the program, so that no rhythm of
//! its own can hide from them.

use std::time::{Duration, Instant};

/// The tracer spends at most one part in this many on looking for running threads.
const POLLING_SHARE: u32 = 20;
/// The most that one sample is worth, in samples of a program that is half in the window. It keeps
/// the pace up until a clean program's upper bound is under 2%.
const MOST_WORTH: f64 = 3.5;

pub(super) struct Ticks {
    pub(super) last: Instant,
    pub(super) next: Instant,
    /// The mean time between ticks.
    pub(super) period: Duration,
    /// How long it usually takes to poll the threads.
    polling: Duration,
}

impl Ticks {
    pub(super) fn start() -> Self {
        let (now, period) = (Instant::now(), period_after(0, 0.0));
        Self {
            last: now,
            next: now + period.mul_f64(fastrand::f64()),
            period,
            polling: Duration::ZERO,
        }
    }

    /// Moves past `now`.
    pub(super) fn advance(&mut self, now: Instant) {
        // After Ctrl-Z there may be days to catch up with.
        if now.saturating_duration_since(self.next) > Duration::from_secs(1) {
            self.next = now;
        }
        while self.next <= now {
            self.last = self.next;
            self.next += self.period.mul_f64(0.5 + fastrand::f64());
        }
    }

    /// Sets the pace by the samples so far and the `share` of them that is in the window, and by how
    /// long it takes to poll the threads.
    pub(super) fn pace(&mut self, samples: u64, share: f64, polling: Duration) {
        // The tracer may be preempted in any one poll, so a rise counts only slowly.
        self.polling = polling.min(self.polling + Duration::from_micros(2));
        self.period = period_after(samples, share).max(self.polling * POLLING_SHARE);
    }
}

/// A short run needs every sample that it can get. But each one holds the program up, so the pace
/// falls as the share becomes certain.
fn period_after(samples: u64, share: f64) -> Duration {
    // A share of a half is the hardest to pin down. One near either end takes far fewer samples.
    let variance = share * (1.0 - share);
    let worth = samples as f64 * (0.25 / variance).min(MOST_WORTH);
    Duration::from_millis(match worth as u64 {
        _ if samples < 30 => 1,
        0..1000 => 4,
        _ => 10,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_falls_sooner_for_a_share_near_either_end() {
        let periods =
            |share| [0, 100, 300, 700, 1200].map(|at| period_after(at, share).as_millis());
        assert_eq!(periods(0.5), [1, 4, 4, 4, 10]);
        assert_eq!(periods(0.0), [1, 4, 10, 10, 10]);
        assert_eq!(periods(1.0), periods(0.0));
    }
}
