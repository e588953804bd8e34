//! Counting: from runs to the figures of a page. Plain functions of plain data, with no wording.
//!
//! The folders are its steps:
//! 1. [`votes`] has the one tally, and the claim that it yields.
//! 2. [`runs`] files each run under its cohorts, and keeps their tallies up as runs come and go.
//! 3. [`counts`] reads each verdict of a cohort off its tallies.
//! 4. [`curves`] draws a sample of each cohort's machines for the charts.
//! 5. [`thresholds`] pools a sample's speeds, and holds them against a named glibc.
//! 6. [`trials`] pools the runs of a trial, and [`case`] gathers the figures of a family's mail.
//! 7. [`survey`] gathers what one page shows.

mod case;
mod counts;
mod curves;
mod grouping;
mod runs;
mod survey;
mod thresholds;
mod topics;
mod trials;
mod votes;

pub(crate) use self::case::{Example, LargeCopyCase};
pub(crate) use self::counts::{
    Case, CohortCounts, Count, Coverage, Dependence, Identity, PlatformCounts, Prominence, Record,
    SHOWN_NOVELTIES, SharedExtent, Standing, WantedFamily, WantedPart,
};
pub(crate) use self::curves::{Band, Drawn, LadderCurve, Origin, SAMPLED_MACHINES, Series, Subset};
pub(crate) use self::runs::{
    CitedRuns, Fact, Index, Listing, PLATFORMS, Run, RunOutcome, SAMPLED_NETWORKS, Split,
    VOUCHING_NETWORKS,
};
pub(crate) use self::survey::{Member, Plan, Subject, Succession, Survey};
pub(crate) use self::thresholds::{
    Choice, Fault, MOST_CACHE_SIZES, POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS, PooledCpu,
    PooledJob, TimedSize,
};
pub(crate) use self::trials::{
    Finding, LISTING_NETWORKS, PooledCase, TrialResults, TrialRow, listed_trials,
};
pub(crate) use self::votes::{
    CONFIRMING_NETWORKS, Claim, Confidence, DISSENTING_NETWORKS, FIGURES_DIFFER_FROM, Figure,
    Share, Support,
};
