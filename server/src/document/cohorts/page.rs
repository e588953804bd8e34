//! A page of cohorts.

use std::cmp::Reverse;

use offsetbench_report::Topic;

use super::overview::overview_chart;
use super::verdicts::{columns, row, verdict_grid};
use crate::cohort::{CohortCounts, Confidence, Identity, Subject, Survey, Update};
use crate::document::model::{Block, Document, Grid, GridRow, Span, plain};
use crate::document::words::naming::{subtitle, title};
use crate::document::words::{Statement, counted};

impl Document {
    pub(crate) fn of_survey(survey: &Survey) -> Self {
        let mut document = Self::new(title(&survey.subject), subtitle(survey));
        if survey.subject == Subject::Overview {
            document.add("overview", "At a glance", [Block::Charts(vec![overview_chart(survey)])]);
            document.add("verdicts", "Verdicts", verdicts(survey));
            return document;
        }
        if let Some(case) = &survey.case {
            return Self::of_case(case);
        }
        document.add("verdicts", "Verdicts", verdicts(survey));
        document.add_updates(survey);
        document.add_windows(survey);
        document.add_cohort_sizes(survey);
        document.add_thresholds(survey);
        for (suite, drawn) in &survey.curves.suites {
            document.add_cohort_suite(suite, drawn, survey);
        }
        document
    }

    fn add_updates(&mut self, Survey { subject, whole, updates, .. }: &Survey) {
        let Some(whole) = whole.as_ref().filter(|_| !updates.is_empty()) else { return };
        let rows = updates.iter().flat_map(|update| update_rows(subject, &whole.identity, update));
        let note = "Only machines that were measured on both sides of a change, so nothing else \
                    about the hardware differs.";
        let grid = Grid::new("Change", columns(subject), rows.collect());
        self.add("paired", "Before and after", [Block::Note(note.into()), Block::Grid(grid)]);
    }
}

fn update_rows(page: &Subject, cohort: &Identity, update: &Update) -> [GridRow; 2] {
    let named = |when: &str, value: &str| GridRow::new(Span::Text(format!("{when}: {value}")));
    let slug = update.along_with.map(|other| format!("{} changed too", other.key()));
    [
        row(page, cohort, &update.before, named("before", &update.from)),
        row(page, cohort, &update.after, GridRow { slug, ..named("after", &update.to) }),
    ]
}

fn verdicts(survey: &Survey) -> Vec<Block> {
    let is_empty = survey.cohorts().all(|cohort| cohort.platforms.is_empty());
    let answer = match &survey.subject {
        Subject::Thresholds { .. } => return Vec::new(),
        Subject::Libc if is_empty => "No run has put a libc build to the test yet.".into(),
        _ if is_empty => "Nobody has measured this yet.".into(),
        subject => {
            let grid = verdict_grid(subject, survey.cohorts());
            let answers = match (subject, survey.cohorts().next()) {
                (Subject::Family { .. } | Subject::Cpu { .. }, Some(cohort)) => {
                    of_one_cohort(cohort)
                }
                (Subject::Libc, _) => of_columns(&grid, grid.columns.len()),
                _ => of_columns(&grid, 1),
            };
            return answers.into_iter().map(Block::Answer).chain([Block::Grid(grid)]).collect();
        }
    };
    vec![Block::Answer(answer)]
}

/// Such as "rep movsb, bare metal: affected 24.4x, 3 of 3 machines on 3 networks, confirmed; window 1..31."
fn of_one_cohort(cohort: &CohortCounts) -> Vec<String> {
    /// A window and its shoulder. More are for the table.
    const MOST_EXTENTS: usize = 2;
    let mut sentences = Vec::new();
    for counts in &cohort.platforms {
        let statement = Statement::of_count(counts.count(Topic::Cpu), Topic::Cpu, &cohort.identity);
        let mut clauses = vec![statement.sentence];
        if statement.extents.len() <= MOST_EXTENTS {
            clauses.extend(statement.extents.iter().map(|spans| plain(spans)));
        }
        sentences.push(format!(
            "{}, {}: {}.",
            Topic::Cpu.subject(),
            counts.platform,
            clauses.join("; ")
        ));
    }
    sentences
}

/// Such as "rep movsb: affected in 8 rows (3 provisional), not affected in 6 rows."
fn of_columns(grid: &Grid, columns: usize) -> Vec<String> {
    let mut sentences = Vec::new();
    for (column, title) in grid.columns.iter().enumerate().take(columns) {
        let shown = grid.rows.iter().filter(|row| !row.is_folded);
        let mut standings: Vec<_> =
            shown.filter_map(|row| row.cells[column].standing.as_ref()).collect();
        standings.sort();
        let mut groups: Vec<_> = standings.chunk_by(|(one, _), (next, _)| one == next).collect();
        groups.sort_by_key(|same| Reverse(same.len()));
        let clause = |same: &&[&(String, Confidence)]| {
            let provisional = Confidence::Provisional;
            let doubt = match same.iter().filter(|(_, own)| *own == provisional).count() {
                0 => String::new(),
                some => format!(" ({some} {})", provisional.key()),
            };
            format!("{} in {}{doubt}", same[0].0, counted(same.len(), "row"))
        };
        let clauses: Vec<_> = groups.iter().map(clause).collect();
        let found = if clauses.is_empty() { "no result yet".into() } else { clauses.join(", ") };
        sentences.push(format!("{title}: {found}."));
    }
    if sentences.is_empty() { vec!["No run has a verdict yet.".into()] } else { sentences }
}
