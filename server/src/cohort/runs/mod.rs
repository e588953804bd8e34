//! Every listed run, filed under the cohorts that it belongs to.

mod extent;
pub(super) mod familiar;
mod index;
mod labels;
mod members;
mod run;
mod split;
mod vouching;

pub(super) use self::extent::ExtentText;
pub(crate) use self::index::{Index, Listing};
pub(super) use self::labels::Label;
pub(super) use self::members::{Cohort, Members, Scope, first_networks};
pub(crate) use self::members::{PLATFORMS, SAMPLED_NETWORKS, sampled};
pub(super) use self::run::deciding_run;
pub(crate) use self::run::{Run, RunOutcome, machines, networks};
pub(crate) use self::split::Split;
pub(crate) use self::vouching::VOUCHING_NETWORKS;
