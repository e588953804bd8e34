//! Where copies and fills are timed. Suites plan against the [`Bench`] trait, so that tests can put
//! a model of any CPU in place of the one they run on.

mod arena;
mod bytes;
mod case;
mod crowd;
mod launch;
mod real;
mod taking;
mod turn;
mod worker;

pub(super) use self::case::{Copier, TimedCase};
pub(super) use self::crowd::with_crowd;
pub(super) use self::launch::{Code, Launch};
pub(super) use self::real::RealBench;
pub(super) use self::taking::{Bench, Distances, add_sweeps, points, rounds_for};
pub use self::worker::serve_parent;
