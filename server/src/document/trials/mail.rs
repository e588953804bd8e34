//! A trial's results as a short table, for a commit message.

use offsetbench_report::render::{Cell, Table};
use offsetbench_report::trial::{Case, Change, Use};

use super::words::{builds, no_finding};
use crate::cohort::{Finding, TrialResults, TrialRow};
use crate::document::words::counted;

/// With the five lines that say where a snapshot comes from, this makes 20.
const MOST_LINES: usize = 15;

/// The rows with the worst losses come first, so that none of those is left out.
pub(super) fn table(trial: &TrialResults) -> String {
    let matchup = &trial.matchup;
    let head = format!("OLD: {}\nNEW: {}\n", matchup.old, matchup.new);
    if trial.rows.is_empty() {
        return format!("{head}No run of this trial counts yet.\n");
    }
    let key = format!(
        "{}, NEW's speed over OLD's at size+distance; m/n: machines/networks",
        matchup.function.name()
    );
    let loss = |row| worst_loss(row).map_or(1.0, |worst| worst.factor());
    let mut rows: Vec<_> = trial.rows.iter().collect();
    rows.sort_by(|&one, &other| loss(other).total_cmp(&loss(one)));

    let mut text = String::new();
    for shown in (1..=rows.len().min(MOST_LINES)).rev() {
        let table =
            Table::new(&["CPU", "m/n", "best", "worst"], rows[..shown].iter().copied().map(line));
        let more = match rows.len() - shown {
            0 => String::new(),
            more => format!("And {}, with no worse loss.\n", counted(more, "more row")),
        };
        text = format!("{head}{key}\n\n{}{more}", table.to_text());
        if text.lines().count() <= MOST_LINES {
            break;
        }
    }
    text
}

/// A commit message has no room for a footnote, so a loss stands here even if it was outvoted.
fn worst_loss(row: &TrialRow) -> Option<Finding<'_>> {
    Finding::outvoted_loss([row]).or(Finding::largest([row], Change::Slower))
}

fn line(row: &TrialRow) -> Vec<Cell> {
    let build = if row.stands_apart { format!(", {}", builds(row)) } else { String::new() };
    let figure = |finding: Option<Finding<'_>>| match finding {
        Some(Finding { pooled, result, .. }) => {
            let (some, all) = (result.support.machines, row.support.machines);
            let who = if some == all { String::new() } else { format!(" on {some}") };
            format!("{:.2} {}{who}", result.ratio(), place(pooled.case))
        }
        None => no_finding(row).into(),
    };
    vec![
        Cell::text(format!("{}, {}{build}", row.signature.title(), row.platform)),
        Cell::text(format!("{}/{}", row.support.machines, row.support.networks)),
        Cell::text(figure(Finding::largest([row], Change::Faster))),
        Cell::text(figure(worst_loss(row))),
    ]
}

/// Such as "64M+16 read".
fn place(Case { size, distance, usage }: Case) -> String {
    let usage = match usage {
        Use::Repeat => "",
        Use::ThenRead => " read",
        Use::Fresh => " fresh",
    };
    format!("{}+{distance}{usage}", size.short())
}
