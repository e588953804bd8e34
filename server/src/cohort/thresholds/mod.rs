//! glibc's choice of a way to copy, beside the fastest way. What is pooled is what each machine
//! measured, which no build of glibc changes. Only then is it held against a named glibc.
//!
//! ```text
//! sample ─> ranking ─> choice ─> cpu
//! ```

mod choice;
mod cpu;
mod ranking;
mod sample;

pub(crate) use self::choice::{Choice, Fault};
pub(crate) use self::cpu::{MOST_CACHE_SIZES, PooledCpu, PooledJob};
pub(crate) use self::ranking::TimedSize;
pub(in crate::cohort) use self::sample::SteppingSample;
pub(crate) use self::sample::{POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS};
