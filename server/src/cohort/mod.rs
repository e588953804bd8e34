//! Counting: from runs to the figures of a page. Plain functions of plain data.

mod changes;
mod digest;
mod facets;
mod figures;
mod index;
mod plan;
mod series;
mod subject;
mod tally;

pub(crate) use self::digest::{Digest, Duel, Extra, LADDER_LINES, share_of_usual};
pub(crate) use self::facets::{Facets, Split};
pub(crate) use self::figures::{Band, Change, Cohort, Figures, Series};
pub(crate) use self::index::{Index, Listing};
pub(crate) use self::plan::{MOST_SERIES, SAMPLED_MACHINES};
pub(crate) use self::subject::{Member, Subject};
pub(crate) use self::tally::{
    CONFIRMING_NETWORKS, Confidence, Count, DISSENTING_NETWORKS, Standing, Tallies, Tally,
};
