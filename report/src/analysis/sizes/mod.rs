//! Reads the points that were timed size by size.

pub(super) mod duel;
pub(super) mod ladder;
