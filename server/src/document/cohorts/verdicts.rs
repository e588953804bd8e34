//! Fills the table of verdicts, with a row for each cohort on each of its platforms.

use crate::cohort::{CohortCounts, Identity, PlatformCounts, Prominence, Subject};
use crate::document::model::{Grid, GridRow};
use crate::document::words::naming::{Name, heading};
use crate::products::known_as;

pub(in crate::document) fn verdict_grid<'a>(
    page: &Subject,
    cohorts: impl IntoIterator<Item = &'a CohortCounts>,
) -> Grid {
    let (omitted, kept): (Vec<_>, Vec<_>) =
        cohorts.into_iter().partition(|cohort| cohort.prominence == Prominence::Omitted);
    let rows = kept.into_iter().flat_map(|cohort| verdict_rows(page, cohort));
    let mut grid = Grid::new(heading(page), page.topics(), rows.collect());
    grid.omitted = omitted.len();
    grid
}

pub(in crate::document) fn verdict_rows(page: &Subject, cohort: &CohortCounts) -> Vec<GridRow> {
    let about = match (&cohort.identity, page) {
        (_, Subject::Cpu { .. }) => None,
        (Identity::Stepping(signature), _) => known_as(*signature),
        _ => None,
    };
    let row = |counts: Option<&PlatformCounts>| GridRow {
        name: Name::of(&cohort.identity, page),
        about,
        cohort: cohort.identity.clone(),
        counts: counts.cloned(),
        is_folded: cohort.prominence == Prominence::Folded,
    };
    match cohort.platforms.as_slice() {
        [] => vec![row(None)],
        platforms => platforms.iter().map(Some).map(row).collect(),
    }
}
