//! Counting: from runs to the figures of a page. Plain functions of plain data, with no wording.
//!
//! The folders are its steps:
//! 1. [`runs`] files each run under the cohorts that it belongs to.
//! 2. [`votes`] has the one tally, and the claim that it yields.
//! 3. [`counts`] tallies each verdict of each cohort, and keeps that up as runs come and go.
//! 4. [`curves`] draws a sample of each cohort's machines for the charts.
//! 5. [`thresholds`] pools a sample's speeds, and holds them against a named glibc.
//! 6. [`survey`] gathers what one page shows.

mod counts;
mod curves;
mod grouping;
mod runs;
mod survey;
mod thresholds;
mod topics;
mod votes;

pub(crate) use self::counts::{
    Agreement, CohortCounts, Contribution, Count, Coverage, First, Identity, PlatformCounts,
    Record, SharedExtent, Update, WantedFamily, WantedPart,
};
pub(crate) use self::curves::{
    Band, Drawn, DuelCurve, DuelPoint, LadderCurve, LadderLine, LadderPoint, Origin,
    SAMPLED_MACHINES, Series, Side, SuiteFigure, level_of, share_of_usual,
};
pub(crate) use self::grouping::natural_order;
pub(crate) use self::runs::{
    Index, Listing, PLATFORMS, Run, RunOutcome, SAMPLED_NETWORKS, Split, VOUCHING_NETWORKS,
};
pub(crate) use self::survey::{
    Member, Plan, Prominence, SHOWN_NOVELTIES, Subject, Succession, Survey,
};
pub(crate) use self::thresholds::{
    Benefit, Challenger, Condition, Contest, Impact, POOLED_MACHINES_A_NETWORK, POOLED_NETWORKS,
    Pace, PooledCpu, Proposal, Ranking, Ruling, RunTimings, SizeRank, TimedSuites, Worth,
};
pub(crate) use self::topics::{SweepName, rules};
pub(crate) use self::votes::{
    CONFIRMING_NETWORKS, Case, Claim, Confidence, DISSENTING_NETWORKS, Dependence,
    FIGURES_DIFFER_FROM, Fact, Figure, Share, Support, Vote,
};
