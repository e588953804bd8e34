//! The lines of charts: a sample of each cohort's machines, and the medians of their digests.
//!
//! Each verdict has one chart. That of `libc` goes by size, and the others by distance.

mod drawing;
mod medians;
mod sampling;

pub(crate) use self::drawing::{Curves, Drawn, Series};
pub(crate) use self::medians::{Band, LadderCurve};
pub(crate) use self::sampling::{Origin, SAMPLED_MACHINES, Subset};
pub(super) use self::sampling::{SampledCohort, Samples};
