//! The suites' decisions, tested on models of CPUs and C libraries.

mod model;
mod thresholds;
mod tuning;
mod windows;
