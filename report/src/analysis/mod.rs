//! From rates to findings. [`Analysis`] is the way in; `render` makes the words.
//!
//! Each subject builds only on those before it: `sweeps`, `sizes`, `findings`, and then `cures` and
//! `thresholds`. `whole` joins them, and `rules` has every figure that they turn on.

mod at_distance;
mod cures;
mod findings;
mod plausibility;
mod rules;
mod sizes;
mod sweeps;
mod thresholds;
mod tunables_to_set;
mod whole;

pub use at_distance::AtDistance;
pub use cures::cure::{Cure, CureCost};
pub use cures::in_force::InForce;
pub use cures::rates::{CureRates, rep_movsb_cure};
pub use cures::setting::CureSetting;
pub use cures::tunable::Tunable;
pub use findings::finding::{Control, Extent, Finding, Findings, Reason};
pub use findings::large_copy::{Confirmation, LargeCopy, LoopRow, read_fading_sweep};
pub use plausibility::{Contradiction, Exclusion};
pub use rules::*;
pub use sizes::duel::{Duel, DuelRow};
pub use sizes::ladder::{Ladder, Placement, Rung, non_temporal_from};
pub use sizes::large_suite::{LargeRow, large_rows};
pub use sweeps::judged::{JudgedSweep, read_cpu_sweep, read_kernel_sweep};
pub use sweeps::reading::{SlowWindow, SweepReading, Zone, next_clear};
pub use thresholds::crossovers::{CrossoverStep, Crossovers, Outcome};
pub use whole::Analysis;
