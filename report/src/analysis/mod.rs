//! From rates to verdicts. The thresholds here are the only copy: the site renders them.

mod advice;
mod duel;
mod ladder;
mod plausibility;
mod sweep;
mod verdict;

pub use advice::{Tunable, Workaround, workaround};
pub use duel::{DuelRow, bare_duel, duel};
pub use ladder::{Ladder, Placement, Rung};
pub use plausibility::{FASTEST_PLAUSIBLE, exclusion};
pub use sweep::{SlowWindow, SweepReading};
pub(crate) use verdict::verdicts;
pub use verdict::{CPU_SWEEP_SIZE, read_cpu_sweep, read_kernel_sweep};

/// From this slowdown on, the verdict is `affected`.
pub const AFFECTED_FROM: f64 = 2.0;
/// Up to this slowdown, the verdict is `not_affected`.
pub const CLEAN_UP_TO: f64 = 1.6;
/// The fewest adjacent slow distances that make a window.
pub const NARROWEST_WINDOW: usize = 4;
/// With more slow distances than this outside its windows, a sweep is too noisy to judge. By
/// chance alone, that many would fake a window in one sweep of 1,500.
pub const MOST_STRAYS: usize = 82;
/// A dip of the control this deep is the memory system's doing, and is divided out.
pub const CONTROL_DIP_FROM: f64 = 1.4;

/// Interference only ever slows a sample, so a fast one is the truest. The very fastest may be
/// luck: this takes the second-fastest of nine, or the like of other counts. Reorders `samples`.
pub fn undisturbed<T: Ord + Copy>(samples: &mut [T]) -> Option<T> {
    nth(samples, samples.len() * 7 / 9)
}

/// The upper median. Reorders `values`.
pub fn median<T: Ord + Copy>(values: &mut [T]) -> Option<T> {
    nth(values, values.len() / 2)
}

fn nth<T: Ord + Copy>(values: &mut [T], index: usize) -> Option<T> {
    (index < values.len()).then(|| *values.select_nth_unstable(index).1)
}
