//! A trial on the page of its run.

use offsetbench_report::Summary;
use offsetbench_report::render::{self, Table};
use offsetbench_report::trial::{Cell, Change};

use super::map;
use super::words::{short_name, sides};
use crate::document::model::{Block, PageLink};
use crate::document::words::counted;

/// Empty for a run without a trial.
pub(in crate::document) fn of_run(run: &Summary) -> Vec<Block> {
    let Some(trial) = &run.trial else { return Vec::new() };
    let matchup = &trial.matchup;
    let with = |change| trial.cells.iter().filter(move |cell| cell.change == change);
    let mut blocks = vec![Block::Answer(format!(
        "Of {}, NEW ({}) is faster in {}, slower in {} and the same in {}. Unclear: {}.",
        counted(trial.cells.len(), "case"),
        short_name(&matchup.new),
        with(Change::Faster).count(),
        with(Change::Slower).count(),
        with(Change::Same).count(),
        with(Change::Unclear).count()
    ))];
    if let Some(ignored) = &trial.ignored_tunables {
        blocks.push(Block::Warning(format!(
            "This glibc ignored a tunable, so the run does not count on the trial's page: {ignored}"
        )));
    }
    let by_ratio = |one: &&Cell, other: &&Cell| one.ratio.total_cmp(&other.ratio);
    let said = |cell: &Cell| format!("{} at {}", cell.words(), cell.case);
    let mut facts = sides(matchup);
    facts.extend(with(Change::Faster).max_by(by_ratio).map(|best| ("Best", said(best))));
    facts.extend(with(Change::Slower).min_by(by_ratio).map(|worst| ("Worst", said(worst))));
    blocks.push(Block::Facts(facts));

    let mapped = |cell: &Cell| {
        let hint = format!("{} to {}", cell.low, cell.high);
        (cell.case, map::cell(cell.change, cell.ratio, hint))
    };
    let title = format!("{} by size and distance", trial.function.name());
    blocks.push(map::map(title, trial.function, trial.cells.iter().map(mapped).collect(), true));
    blocks.push(map::key());
    let header = ["case", "ratio", "low", "high", "change"];
    let table = Table::new(&header, trial.cells.iter().map(table_row));
    blocks.push(Block::Folded("Each ratio with its interval".into(), table));
    let link = PageLink::new("This trial on other CPUs", &format!("/trials/{}", trial.id));
    blocks.push(Block::Links(vec![link]));
    blocks
}

fn table_row(cell: &Cell) -> Vec<render::Cell> {
    let figures =
        [cell.ratio, cell.low, cell.high].map(|ratio| render::Cell::Number(format!("{ratio:.3}")));
    let case = render::Cell::text(cell.case);
    [case].into_iter().chain(figures).chain([render::Cell::text(cell.change.key())]).collect()
}
