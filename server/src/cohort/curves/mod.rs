//! The lines of charts: a sample of each cohort's machines, and the medians of their digests.

mod drawing;
mod medians;
mod sampling;
mod shapes;

pub(crate) use self::drawing::{Curves, Drawn, Series};
pub(crate) use self::sampling::{Origin, SAMPLED_MACHINES, Side, Subset};
pub(super) use self::sampling::{SampledCohort, Samples};
pub(crate) use self::shapes::{Band, DuelCurve, DuelPoint, LadderCurve, SuiteFigure};
