//! glibc's thresholds. What is pooled is what each machine measured, which no build of glibc
//! changes. Only the pooled figures are held against a named glibc.
//!
//! ```text
//! timings ─> sample ─> pool ─> ranking ─> search ─> proposal ─> cpu
//! ```

mod benefit;
mod contest;
mod cpu;
mod pool;
mod proposal;
mod ranking;
mod sample;
mod search;
mod timings;

pub(crate) use self::benefit::Benefit;
pub(crate) use self::contest::{Challenger, Condition, Contest};
pub(crate) use self::cpu::{PooledCpu, Ruling, Worth};
pub(crate) use self::pool::Pace;
pub(crate) use self::proposal::{Impact, Proposal};
pub(crate) use self::ranking::{Ranking, SizeRank};
pub(in crate::cohort) use self::sample::SteppingSample;
pub(crate) use self::sample::{POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS};
pub(crate) use self::timings::{RunTimings, TimedSuites};
