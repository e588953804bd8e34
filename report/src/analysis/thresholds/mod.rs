//! Finds where one way to copy overtakes another, and advises on glibc's thresholds from that.

pub(super) mod advice;
mod band;
pub(super) mod crossovers;
mod decision;
mod effect;
