//! The one way to count: a network has one vote, and a result never travels without its evidence.

mod claim;
mod tally;

pub(crate) use self::claim::{
    CONFIRMING_NETWORKS, Claim, Confidence, DISSENTING_NETWORKS, FIGURES_DIFFER_FROM, Figure,
    Share, Support, Vote,
};
pub(super) use self::tally::Change;
pub(crate) use self::tally::Tally;
