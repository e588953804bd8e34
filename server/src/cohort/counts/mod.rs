//! Each verdict of each cohort.

mod cohort_counts;
mod count;
mod coverage;
mod dependence;
mod prominence;
mod record;
#[cfg(test)]
mod recount;
mod standing;

pub(crate) use self::cohort_counts::{CohortCounts, Identity, PlatformCounts};
pub(crate) use self::count::{Count, SharedExtent};
pub(crate) use self::coverage::{Coverage, WantedFamily, WantedPart};
pub(crate) use self::dependence::{Case, Dependence};
pub(crate) use self::prominence::{Prominence, SHOWN_NOVELTIES};
pub(crate) use self::record::Record;
pub(crate) use self::standing::Standing;
