//! The lines of charts: a sample of each cohort's machines, and the medians of their digests.

mod drawing;
mod medians;
mod sampling;
mod shapes;

pub(crate) use self::drawing::{Curves, Drawn, Series};
pub(crate) use self::sampling::{Origin, SAMPLED_MACHINES, Side};
pub(super) use self::sampling::{SampledCohort, Samples};
pub(crate) use self::shapes::{
    Band, DuelCurve, DuelPoint, LadderCurve, LadderLine, LadderPoint, SuiteFigure, level_of,
    share_of_usual,
};
