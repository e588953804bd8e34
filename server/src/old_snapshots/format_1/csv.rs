//! The rows of the CSV.

use super::stored::{CohortV1, PLATFORMS, PageV1};
use crate::old_snapshots::page::{Cell, Table};

const HEADER: &str = "group cohort slug platform verdict status confidence affected machines \
                      networks runs slowdown slowdown_p10 slowdown_p90 extent inconclusive";

/// One row for each cohort, platform and verdict.
pub(super) fn counts(page: &PageV1) -> Table {
    let mut rows = Vec::new();
    for cohort in &page.cohorts {
        for platform in PLATFORMS {
            if cohort.tallies[platform].machines > 0 || !cohort.is_measured() {
                let questions = page.questions().iter();
                rows.extend(questions.map(|(key, _)| row(cohort, platform, key)));
            }
        }
    }
    Table::new(&HEADER.split(' ').collect::<Vec<_>>(), rows)
}

fn row(cohort: &CohortV1, platform: &str, key: &str) -> Vec<Cell> {
    let optional = |text: &Option<String>| Cell::text(text.as_deref().unwrap_or_default());
    let tally = &cohort.tallies[platform];
    let count = &tally.verdicts[key];
    let (low, high) = count.spread.unzip();
    vec![
        optional(&cohort.group),
        Cell::text(&cohort.name),
        optional(&cohort.detail),
        Cell::text(platform),
        Cell::text(key),
        Cell::text(&count.status),
        Cell::text(&count.confidence),
        Cell::number(Some(count.affected)),
        Cell::number(Some(count.machines)),
        Cell::number(Some(count.networks)),
        Cell::number(Some(tally.runs)),
        Cell::number(count.slowdown),
        Cell::number(low),
        Cell::number(high),
        optional(&count.extent),
        Cell::number(Some(count.inconclusive)),
    ]
}
