//! Each verdict of each cohort.

mod cohort_counts;
mod contribution;
mod count;
mod coverage;
mod kept;
mod record;
#[cfg(test)]
mod recount;
mod sums;
mod updates;

pub(crate) use self::cohort_counts::{CohortCounts, Identity, PlatformCounts};
pub(crate) use self::contribution::{Agreement, Contribution, First};
pub(crate) use self::count::{Count, SharedExtent};
pub(crate) use self::coverage::{Coverage, WantedFamily, WantedPart};
pub(super) use self::kept::{KEPT_FROM, KeptSums};
pub(crate) use self::record::Record;
pub(super) use self::sums::Sums;
pub(crate) use self::updates::Update;
pub(super) use self::updates::updates;
