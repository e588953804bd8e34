//! The figures that verdicts and advice turn on. This is their only copy: the site's method page renders them.

use crate::units::{Rate, Size};

/// The size of the sweep that the `cpu` verdict rests on.
pub const CPU_SWEEP_SIZE: Size = Size(4096);
/// From this slowdown on, the verdict is `affected`.
pub const AFFECTED_FROM: f64 = 2.0;
/// Up to this slowdown, the verdict is `not_affected`.
pub const CLEAN_UP_TO: f64 = 1.6;
/// The fewest adjacent slow distances that make a window, or a shoulder.
pub const NARROWEST_WINDOW: usize = 4;
/// With more slow distances than this outside its windows, a sweep is too noisy to judge. By
/// chance alone, that many would fake a window in one sweep of 1,500.
pub const MOST_STRAYS: usize = 82;
/// When more than this share of a `read()` is the call itself, its sweep can clear nothing.
pub const MOST_OVERHEAD: f64 = 0.6;
/// A dip of the control this deep is the memory system's doing, and is divided out. A shallower
/// one is left in, since it cannot lift a clean sweep to `affected`.
pub const CONTROL_DIP_FROM: f64 = AFFECTED_FROM / CLEAN_UP_TO;
/// A dip is the whole slope around a window, out to where the slowdown falls under this.
pub const DIP_FROM: f64 = 1.25;
/// Where an edge fades, jitter splits a window. Pieces no further apart than this are one.
pub const WIDEST_GAP: usize = 128;
/// Large copies are still a little slow past a window's edge. From this far on, they are not.
pub const CLEARANCE: usize = 64;
/// One core moves at most 64 bytes a cycle, which is 450 GB/s at 7 GHz.
pub const FASTEST_PLAUSIBLE: Rate = Rate(1_000_000);

/// A way to copy wins or loses only by more than this. On a guest a ratio moves by up to 30%
/// between runs, which is less than the way from losing to winning.
pub const WINNING_MARGIN: f64 = 1.15;
/// Only a loss by more than this ends a range. On a guest, a size that just loses in one run has been
/// seen to win in another, and their ranges must still meet.
pub const CLEAR_LOSS_MARGIN: f64 = 1.3;
/// A crossover is placed only if a clear loss and the wins lie within this factor of each other.
pub const WIDEST_CROSSOVER: u64 = 8;
/// An undecided ratio whose quartiles lie further apart than this is noise, not a tie.
pub const NOISY_SPREAD: f64 = 2.0;
/// What the cure for large copies must gain. It is less than a window's depth, since ordinary
/// stores are slower than non-temporal ones at their best.
pub const LEAST_LARGE_GAIN: f64 = 1.25;

/// A slowdown between the two thresholds is never rounded onto one of them.
pub(crate) fn rounded_slowdown(slowdown: f64, decimals: u32) -> f64 {
    let scale = f64::from(10u32.pow(decimals));
    let mut scaled = (slowdown * scale).round();
    if CLEAN_UP_TO < slowdown && slowdown < AFFECTED_FROM {
        scaled = scaled.clamp(CLEAN_UP_TO * scale + 1.0, AFFECTED_FROM * scale - 1.0);
    }
    scaled / scale
}
