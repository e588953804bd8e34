//! The one way to count: a network has one vote, and a result never travels without its evidence.

mod claim;
mod dependence;
mod tally;

pub(crate) use self::claim::{
    CONFIRMING_NETWORKS, Claim, Confidence, DISSENTING_NETWORKS, FIGURES_DIFFER_FROM, Figure, Share,
};
pub(crate) use self::dependence::{Case, Dependence, Fact};
pub(super) use self::tally::Change;
pub(crate) use self::tally::{Support, Tally, Vote};
