//! The rows of the CSV.

use super::stored::{CohortV1, PageV1, PlatformV1, QuestionV1};
use crate::old_snapshots::page::{Cell, Table};

const HEADER: &str = "group cohort slug platform verdict status confidence affected machines \
                      networks runs slowdown slowdown_p10 slowdown_p90 extent inconclusive";

/// One row for each cohort, platform and verdict.
pub(super) fn counts(page: &PageV1) -> Table {
    let mut rows = Vec::new();
    for cohort in &page.cohorts {
        for platform in PlatformV1::ALL {
            if cohort.on(platform).machines > 0 || !cohort.is_measured() {
                let questions = page.questions().iter();
                rows.extend(questions.map(|&question| row(cohort, platform, question)));
            }
        }
    }
    Table::new(&HEADER.split(' ').collect::<Vec<_>>(), rows)
}

fn row(cohort: &CohortV1, platform: PlatformV1, question: QuestionV1) -> Vec<Cell> {
    let optional = |text: &Option<String>| Cell::text(text.as_deref().unwrap_or_default());
    let tally = cohort.on(platform);
    let count = tally.count(question);
    let (low, high) = count.spread.unzip();
    vec![
        optional(&cohort.group),
        Cell::text(&cohort.name),
        optional(&cohort.detail),
        Cell::text(platform.key()),
        Cell::text(question.key()),
        Cell::text(count.status.key()),
        Cell::text(count.confidence.key()),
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
