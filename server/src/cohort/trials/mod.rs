//! Trials: the runs of the same two sides, pooled by CPU with one vote a network.

mod pooling;
mod results;

pub(crate) use self::pooling::{PooledCase, TrialRow};
pub(crate) use self::results::{Finding, LISTING_NETWORKS, TrialResults, listed_trials};
