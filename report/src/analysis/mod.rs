//! From rates to verdicts. [`Analysis`] is the way in; `render` makes the words.
//!
//! Each subject builds only on those before it: `sweeps`, `ladder`, `verdicts`, and then `cures` and
//! `thresholds`. `whole` joins them, and `rules` has every figure that they turn on.

mod cure_reach;
mod cures;
mod ladder;
mod plausibility;
mod rules;
mod sweeps;
mod thresholds;
mod verdicts;
mod whole;

pub use cures::cure::{Cure, CureCost};
pub use cures::in_force::InForce;
pub use cures::rates::CureRates;
pub use cures::setting::CureSetting;
pub use cures::tunable::Tunable;
pub use ladder::{Ladder, Placement, Rung, non_temporal_from};
pub use plausibility::{Contradiction, Exclusion};
pub use rules::*;
pub use sweeps::judged::{JudgedSweep, read_cpu_sweep, read_kernel_sweep};
pub use sweeps::reading::{SlowWindow, SweepReading, Zone};
pub use thresholds::crossovers::{CrossoverStep, Crossovers, Outcome};
pub use verdicts::large_copy::{Confirmation, LargeCopy, LoopRow, read_fading_sweep};
pub use whole::Analysis;
