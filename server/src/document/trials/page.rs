//! One trial's page: the answer, a row and a map for each CPU, and how to join.

use std::cmp::Reverse;

use offsetbench_report::render::{Cell, Table};
use offsetbench_report::trial::{Change, Side, speed_words};

use super::words::{builds, no_finding, row_name, sides, trial_answers, trial_title};
use super::{mail, map};
use crate::cohort::{Finding, TrialResults, TrialRow};
use crate::document::model::{Block, Document, Mail, PageLink};
use crate::document::words::counted;
use crate::document::words::naming::generation_title;

/// Uploads choose their own CPUs, so the page needs a bound. The answer and the CSV have none.
const MOST_ROWS: usize = 100;
/// With more rows than this, each map opens only on request.
const MOST_OPEN_MAPS: usize = 6;

impl Document {
    pub(crate) fn of_trial(trial: &TrialResults) -> Self {
        let subtitle = match &trial.call {
            Some(call) => call.question.to_owned(),
            None => "Two ways to do the same work, timed in turns on volunteers' machines.".into(),
        };
        let mut page = Self::new(trial_title(&trial.matchup), subtitle);
        let answers = trial_answers(trial).into_iter().map(Block::Answer);
        page.add("answer", "The answer", answers.chain([Block::Facts(sides(&trial.matchup))]));
        page.add("cpus", "By CPU", by_cpu(trial));
        page.add("join", "Run it on your CPU", how_to_join(trial));
        page.mail = Mail::Verbatim(mail::table(trial));
        page
    }
}

fn by_cpu(trial: &TrialResults) -> Vec<Block> {
    let mut rows: Vec<_> = trial.rows.iter().collect();
    if rows.len() > MOST_ROWS {
        rows.sort_by_key(|row| Reverse(row.support));
        rows.truncate(MOST_ROWS);
    }
    let header = ["CPU", "Machines", "Networks", "Best gain", "Worst loss"];
    let mut blocks = vec![Block::Table(Table::new(&header, rows.iter().copied().map(table_row)))];
    if rows.len() < trial.rows.len() {
        let more = counted(trial.rows.len() - rows.len(), "more row");
        blocks.push(Block::Note(format!("The CSV has {more}.")));
    }
    for row in &rows {
        let libc = if row.builds.is_empty() || row.stands_apart {
            String::new()
        } else {
            format!(", with {}", builds(row))
        };
        let title = format!("{}: {}{libc}", row_name(row), row.support);
        let cells = row.cases.iter().map(|pooled| (pooled.case, map::pooled_cell(pooled)));
        let is_open = rows.len() <= MOST_OPEN_MAPS;
        blocks.push(map::map(title, trial.matchup.function, cells.collect(), is_open));
    }
    blocks.push(map::key());
    blocks
}

fn table_row(row: &TrialRow) -> Vec<Cell> {
    let largest = |change| match Finding::largest([row], change) {
        Some(Finding { pooled, result, .. }) => {
            let doubt = if pooled.change().is_none() { "; mixed" } else { "" };
            format!("{} ({}{doubt})", speed_words(result.ratio()), pooled.case)
        }
        None => no_finding(row).into(),
    };
    vec![
        Cell::text(row_name(row)),
        Cell::number(Some(row.support.machines)),
        Cell::number(Some(row.support.networks)),
        Cell::text(largest(Change::Faster)),
        Cell::text(largest(Change::Slower)),
    ]
}

fn how_to_join(trial: &TrialResults) -> Vec<Block> {
    let mut blocks = Vec::new();
    if !trial.untried_families.is_empty() {
        let names: Vec<_> =
            trial.untried_families.iter().map(|slug| generation_title(slug)).collect();
        blocks.push(Block::Paragraph(format!(
            "Nobody has tried it on these yet: {}.",
            names.join(", ")
        )));
    }
    for side in [&trial.matchup.old, &trial.matchup.new] {
        let what = match side {
            Side::File { .. } => format!("the file {side}, and check its SHA-256"),
            Side::Build { .. } => format!("that build of glibc, and put it in a folder {side}"),
            Side::Libc { .. } | Side::Loop { .. } => continue,
        };
        blocks.push(Block::Warning(format!(
            "This site holds no code. Ask the trial's author for {what}. It will run as you, so \
             take it only from someone you trust."
        )));
    }
    blocks.push(Block::Command(trial.matchup.command(trial.sizes)));
    blocks.push(Block::Links(vec![PageLink::new("How to install offsetbench", "/")]));
    if trial.uncounted_runs > 0 {
        blocks.push(Block::Note(format!(
            "Not counted here: {}. The page of each run says why; its glibc may have ignored a \
             tunable, for example.",
            counted(trial.uncounted_runs, "run")
        )));
    }
    blocks
}
