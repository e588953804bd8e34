//! Every listed run, filed under the cohorts that it belongs to, with the sums of each cohort.

mod cited;
mod extent;
mod familiar;
mod index;
mod kept;
mod key;
mod labels;
mod members;
mod run;
mod split;
mod sums;
mod trial;
mod vouching;

pub(crate) use self::cited::CitedRuns;
pub(super) use self::extent::ExtentText;
pub(crate) use self::index::{Index, Listing};
pub(crate) use self::key::PLATFORMS;
pub(super) use self::key::{Cohort, Scope};
pub(super) use self::labels::Label;
pub(crate) use self::members::{SAMPLED_NETWORKS, sampled};
pub(crate) use self::run::{Run, RunOutcome, machines, networks};
pub(crate) use self::split::{Fact, Split};
pub(super) use self::sums::{CaseKey, Comparison, Sums, TopicSums};
pub(super) use self::trial::{EVERY_SIZE, every_case};
pub(crate) use self::vouching::VOUCHING_NETWORKS;
