//! Judges each verdict from the sweeps and the ladder.

pub(super) mod judge;
pub(super) mod judge_libc;
pub(super) mod large_copy;
mod making;
mod reason;
