//! `offsetbench check` against the real kernel, on the C programs in `tests/programs`. These need
//! root, and those named `as_a_user` also a `kernel.perf_event_paranoid` of 2. Without that they fail,
//! so `scripts/test` leaves them out and says so.
//!
//! Nearly all pass `--window`, so they hold on any CPU, and they ask what was seen and not how much, so
//! they hold on a busy one. What follows from the samples is tested on recordings, in the `check` crate.

mod languages;
mod paths;
mod privilege;
mod running;
mod stacks;
mod unnoticed;
mod verifying;
mod workshop;
