//! Reads the rates at all 4096 distances, and finds the windows in them.

mod curve;
pub(super) mod judged;
pub(super) mod overhead;
pub(super) mod reading;
