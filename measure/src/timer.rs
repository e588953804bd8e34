//! The OS clock where it is fine enough, and the time-stamp counter where it is not.

#![allow(unsafe_code)]

use std::arch::x86_64::{_mm_lfence, _rdtsc};
use std::time::{Duration, Instant};

use offsetbench_report::{Rate, Size};
use serde::{Deserialize, Serialize};

/// An OS clock with longer steps costs a system call, or counts scheduler ticks.
const FINE_STEP_NS: f64 = 100.0;
const BYTES_PER_SAMPLE: usize = 28 << 10;
const MOST_COPIES: usize = 512;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Timer {
    source: Clock,
    step_ns: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Clock {
    Os,
    Tsc { ns_per_tick: f64 },
}

pub(super) trait Stopwatch {
    /// How long `work` takes. It is never less than one step of the timer.
    fn nanoseconds(&mut self, work: impl FnOnce()) -> f64;
}

impl Stopwatch for Timer {
    #[inline(always)]
    fn nanoseconds(&mut self, work: impl FnOnce()) -> f64 {
        self.time(work).max(self.step_ns)
    }
}

impl Timer {
    pub(super) fn calibrate() -> Self {
        let steps = (0..15).map(|_| next_tick(next_tick(Instant::now()).1).0);
        let os =
            Self { source: Clock::Os, step_ns: steps.min().unwrap_or_default().as_nanos() as f64 };
        if os.step_ns <= FINE_STEP_NS {
            return os;
        }
        let tsc = Self::from_tsc();
        if tsc.step_ns > 0.0 && tsc.step_ns < os.step_ns { tsc } else { os }
    }

    fn from_tsc() -> Self {
        // From one tick of the OS clock to another, so that a coarse clock gives an exact ratio.
        let (start, first) = (next_tick(Instant::now()).1, ticks());
        let mut end = start;
        while end - start < Duration::from_millis(10) {
            end = next_tick(end).1;
        }
        let ns_per_tick =
            (end - start).as_nanos() as f64 / ticks().wrapping_sub(first).max(1) as f64;
        let mut timer = Self { source: Clock::Tsc { ns_per_tick }, step_ns: 0.0 };
        let steps = (0..100).map(|_| timer.time(|| ())).filter(|&ns| ns > 0.0);
        timer.step_ns = steps.reduce(f64::min).unwrap_or_default();
        timer
    }

    pub(super) fn name(&self) -> &'static str {
        match self.source {
            Clock::Os => "clock_monotonic",
            Clock::Tsc { .. } => "tsc",
        }
    }

    pub(super) fn step_ns(&self) -> u32 {
        self.step_ns.ceil() as u32
    }

    /// Copies in one sample: few enough to slip between interruptions, and enough to dwarf a step.
    pub(super) fn copies(&self, size: Size) -> usize {
        let stretch = (self.step_ns / FINE_STEP_NS).ceil().clamp(1.0, 16.0) as usize;
        (BYTES_PER_SAMPLE * stretch).div_ceil(size.bytes()).min(MOST_COPIES * stretch)
    }

    /// The rate at which `work` copies `bytes`.
    #[inline(always)]
    pub(super) fn rate(&self, bytes: usize, work: impl FnOnce()) -> Rate {
        Rate::rounded(bytes as f64 * 1e3 / self.time(work).max(self.step_ns))
    }

    #[inline(always)]
    fn time(&self, work: impl FnOnce()) -> f64 {
        match self.source {
            Clock::Os => {
                let start = Instant::now();
                work();
                start.elapsed().as_nanos() as f64
            }
            Clock::Tsc { ns_per_tick } => {
                let start = ticks();
                work();
                ticks().wrapping_sub(start) as f64 * ns_per_tick
            }
        }
    }
}

/// Waits for the OS clock to pass `since`; gives how far it jumped, and to where.
fn next_tick(since: Instant) -> (Duration, Instant) {
    loop {
        let now = Instant::now();
        if now > since {
            return (now - since, now);
        }
    }
}

fn ticks() -> u64 {
    // SAFETY: every x86-64 CPU has `lfence` and `rdtsc`, and neither touches memory.
    unsafe {
        _mm_lfence();
        let ticks = _rdtsc();
        _mm_lfence();
        ticks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarser_timer_gets_longer_samples() {
        let copies = |step_ns, size| Timer { source: Clock::Os, step_ns }.copies(Size(size));
        assert_eq!([copies(25.0, 1), copies(25.0, 4096), copies(25.0, 1 << 20)], [512, 7, 1]);
        assert_eq!(copies(800.0, 4096), 56);
    }

    #[test]
    fn the_counter_agrees_with_the_os_clock() {
        // An interruption can spoil one calibration, but a wrong scale spoils them all.
        let ratio = |_| {
            let timer = Timer::from_tsc();
            let start = Instant::now();
            let counted_ns = timer.time(|| std::thread::sleep(Duration::from_millis(10)));
            counted_ns / start.elapsed().as_nanos() as f64
        };
        assert!((0..20).map(ratio).any(|ratio| (0.95..1.05).contains(&ratio)));
    }
}
