//! From rates to findings. [`Analysis`] is the way in; `render` makes the words.

mod advice;
mod at_distance;
mod band;
mod crossovers;
mod cure;
mod curve;
mod decision;
mod duel;
mod effect;
mod finding;
mod gate;
mod in_force;
mod judge;
mod judge_libc;
mod judged_sweep;
mod ladder;
mod large_copy;
mod large_trials;
mod overhead;
mod overlaps;
mod plausibility;
mod remedy;
mod rules;
mod sweep;
mod threshold_advice;
mod tunable;
mod tuning;
mod whole;

pub use advice::{Workaround, workaround};
pub use at_distance::AtDistance;
pub use crossovers::{CrossoverStep, Crossovers, Outcome};
pub use cure::{Cure, CureCost};
pub use duel::{Duel, DuelRow};
pub use finding::{Control, Extent, Finding, Findings, Reason};
pub use in_force::InForce;
pub use judged_sweep::{JudgedSweep, read_cpu_sweep, read_kernel_sweep};
pub use ladder::{Ladder, Placement, Rung, non_temporal_from};
pub use large_copy::{Confirmation, LargeCopy, LoopRow, read_fading_sweep};
pub use large_trials::{Job, LargeTrial, large_trials};
pub use overlaps::OverlapRow;
pub use plausibility::{Contradiction, Exclusion};
pub use remedy::Remedy;
pub use rules::*;
pub use sweep::{SlowWindow, SweepReading, Zone, next_clear};
pub use tunable::Tunable;
pub use whole::Analysis;

#[allow(deprecated)]
pub use crate::retired::{bare_duel, duel, exclusion};
pub use crate::statistics::{median, undisturbed};
