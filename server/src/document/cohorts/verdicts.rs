//! The table of verdicts, with a row for each cohort on each of its platforms.

use offsetbench_report::cpu::Platform;

use crate::cohort::{
    CohortCounts, Coverage, Identity, PlatformCounts, Prominence, SHOWN_NOVELTIES, Subject,
};
use crate::document::model::{Grid, GridRow, Span};
use crate::document::words::naming::{Name, heading, stepping_links};
use crate::document::words::{Statement, counted, listed};
use crate::products::known_as;

pub(in crate::document) fn verdict_grid<'a>(
    page: &Subject,
    cohorts: impl IntoIterator<Item = &'a CohortCounts>,
) -> Grid {
    let (omitted, kept): (Vec<_>, Vec<_>) =
        cohorts.into_iter().partition(|cohort| cohort.prominence == Prominence::Omitted);
    let rows = kept.into_iter().flat_map(|cohort| rows(page, cohort));
    let mut grid = Grid::new(heading(page), columns(page), rows.collect());
    if !omitted.is_empty() {
        grid.legend += &format!(
            " Rows with the fewest networks are only in the CSV ({}): one network alone can add at \
             most {SHOWN_NOVELTIES} to this table.",
            omitted.len()
        );
    }
    grid
}

pub(super) fn columns(page: &Subject) -> Vec<String> {
    page.topics().into_iter().map(|topic| topic.subject().to_owned()).collect()
}

fn rows(page: &Subject, cohort: &CohortCounts) -> Vec<GridRow> {
    let Name { group, name, detail } = Name::of(&cohort.identity, page);
    let about = match (&cohort.identity, page) {
        (_, Subject::Cpu { .. }) => None,
        (Identity::Stepping(signature), _) => known_as(*signature).map(str::to_owned),
        _ => None,
    };
    let is_folded = cohort.prominence == Prominence::Folded;
    let named = GridRow { group, slug: detail, about, is_folded, ..GridRow::new(name) };
    if cohort.platforms.is_empty() {
        let cells = vec![Statement::absent("not measured"); page.topics().len()];
        return vec![GridRow { cells, ..named }];
    }
    cohort
        .platforms
        .iter()
        .map(|counts| row(page, &cohort.identity, counts, named.clone()))
        .collect()
}

/// Fills in a row that has its name.
pub(super) fn row(
    page: &Subject,
    cohort: &Identity,
    counts: &PlatformCounts,
    named: GridRow,
) -> GridRow {
    let cell = |topic| Statement::of_count(counts.count(topic), topic, cohort);
    // A family's figures rest on some of its parts, and its name must not claim more.
    let parts = counts.coverage.as_ref().map(|Coverage { measured, missing }| {
        format!("{} of {}", measured.len(), counted(measured.len() + missing.len(), "part"))
    });
    GridRow {
        slug: parts.or(named.slug),
        platform: Some(counts.platform.to_string()),
        networks: counts.support.networks,
        cells: page.topics().into_iter().map(cell).collect(),
        remarks: row_remarks(counts),
        ..named
    }
}

pub(in crate::document) fn row_remarks(counts: &PlatformCounts) -> Vec<Vec<Span>> {
    let mut remarks = Vec::new();
    if let Some(coverage) = counts.coverage.as_ref().filter(|own| !own.measured.is_empty()) {
        let missing: Vec<_> = coverage.missing.iter().map(|part| part.name.clone()).collect();
        let ending = match missing.as_slice() {
            [] => ".".into(),
            missing => format!(" only. Not measured: {}.", listed(missing)),
        };
        let (opening, ending) = (vec![Span::Text("Covers ".into())], vec![Span::Text(ending)]);
        remarks.push([opening, stepping_links(&coverage.measured), ending].concat());
    }
    if counts.platform == Platform::Emulated {
        let warning = "It ran under an emulator, whose timings say nothing of a CPU.";
        remarks.push(vec![Span::Text(warning.into())]);
    }
    remarks
}
