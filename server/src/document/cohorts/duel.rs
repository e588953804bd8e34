//! The charts by size, and glibc's question: does `rep movsb` beat the vector loop?

use offsetbench_report::render::{Cell, Table, duel_table, join};
use offsetbench_report::{Rate, Topic, analysis};

use super::legends::{Labelled, Lines};
use crate::chart::{Chart, Line, LineName, size_chart};
use crate::cohort::{DuelCurve, DuelPoint, LadderCurve, Side, Survey};
use crate::derive::{LadderLine, Rung};
use crate::document::model::{Block, Document};
use crate::document::words::{counted, times};

const HEADING: &str = "Should glibc use rep movsb here?";
const TABLE_TITLE: &str = "rep movsb / vector loop, by size";
const OUTCOME_COLUMNS: [&str; 5] = ["cohort", "answer", "sampled", "at worst", "wins at"];
const DISTANCES: &str = "Worst, median and best are over three distances: 0, a slow one (16 where \
                         there is no window) and an ordinary unaligned one. A win is one in the median.";

impl Document {
    /// One run's ladder beside its duel.
    pub(in crate::document) fn add_sizes(&mut self, ladder: Option<Chart>, duel: &analysis::Duel) {
        let duel = DuelCurve::of(duel);
        let chart = duel_chart(vec![duel_line("This run".into(), &duel)]);
        let mut blocks = vec![Block::charts([ladder, chart])];
        if !duel.rows.is_empty() {
            blocks.push(Block::Paragraph(format!("This run: {}", outcome(&duel))));
            blocks.push(Block::Folded(TABLE_TITLE.into(), table(&duel)));
            blocks.push(Block::Note(DISTANCES.into()));
        }
        self.add("sizes", HEADING, blocks);
    }

    pub(super) fn add_cohort_sizes(&mut self, survey: &Survey) {
        let mut ladders = Lines::of(&survey.curves.ladders, survey);
        if ladders.drawn.len() > 1 {
            ladders
                .drawn
                .retain(|line| line.figures.rungs.iter().any(|rung| rung.share_kept().is_some()));
        }
        let duels = Lines::of(&survey.curves.duels, survey);
        let lines = duels.drawn.iter().map(|line| duel_line(line.name(), line.figures));
        let mut blocks = vec![Block::charts([
            ladder_chart(&ladders.drawn).map(|chart| ladders.annotate(chart, Topic::Libc)),
            duel_chart(lines.collect()).map(|chart| duels.annotate(chart, Topic::Cpu)),
        ])];
        let outcomes = duels.drawn.iter().map(outcome_row);
        blocks.push(Block::Table(Table::new(&OUTCOME_COLUMNS, outcomes)));
        blocks.push(Block::Folded(TABLE_TITLE.into(), by_size(&duels.drawn)));
        let left_out = duels.drawn.iter().map(|line| line.figures.left_out).max().unwrap_or(0);
        if left_out > 0 {
            let sizes = counted(left_out, "size");
            blocks.push(Block::Note(format!(
                "Left out: {sizes} that fewer than half of the networks timed."
            )));
        }
        blocks.extend(duels.left_out().map(Block::Note));
        if !duels.drawn.is_empty() {
            let several = " A sample has one machine from each network, and each figure is the median over it.";
            let several = if duels.has_medians() { several } else { "" };
            blocks.push(Block::Note(format!("{DISTANCES}{several}")));
        }
        self.add("sizes", HEADING, blocks);
    }
}

/// One line's machines get their rates. Several lines get ratios, since rates do not compare
/// between machines.
fn ladder_chart(ladders: &[Labelled<'_, LadderCurve>]) -> Option<Chart> {
    if let [Labelled { figures: ladder, .. }] = ladders {
        let lines = LadderLine::ALL.map(|line| {
            ladder_line(line.label().into(), ladder, |rung| rung.rate(line).map(Rate::gb_per_s))
        });
        let title = ("ladder", "Rates by size, with libc's thresholds");
        return size_chart(title, "GB/s", lines.into(), &ladder.thresholds, None);
    }
    let lines = ladders.iter().map(|line| ladder_line(line.name(), line.figures, Rung::share_kept));
    // One build's thresholds would be wrong for the lines of another.
    let thresholds = &ladders.first()?.figures.thresholds;
    let are_shared = ladders.iter().all(|line| line.figures.thresholds == *thresholds);
    let marks = if are_shared { &thresholds[..] } else { &[] };
    let unit = "rate at the slow distance / at an ordinary one";
    size_chart(("ladder", "memcpy by size"), unit, lines.collect(), marks, Some(1.0))
}

fn ladder_line(
    label: LineName,
    ladder: &LadderCurve,
    value_of: impl Fn(&Rung) -> Option<f64>,
) -> Line {
    let rungs = ladder.rungs.iter();
    let points = rungs.filter_map(|rung| Some((rung.size.bytes() as f64, value_of(rung)?)));
    Line { label, points: points.collect(), spread: Vec::new() }
}

fn duel_chart(lines: Vec<Line>) -> Option<Chart> {
    let title = ("movsb-or-vector", "rep movsb against the vector loop: median, worst to best");
    size_chart(title, "ratio; above 1, rep movsb wins", lines, &[], Some(1.0))
}

fn duel_line(label: LineName, duel: &DuelCurve) -> Line {
    Line {
        label,
        points: duel.rows.iter().map(|row| (row.size.bytes() as f64, row.median.into())).collect(),
        spread: duel.rows.iter().map(|row| (row.worst.into(), row.best.into())).collect(),
    }
}

fn table(duel: &DuelCurve) -> Table {
    let row = |row: &DuelPoint| {
        analysis::DuelRow::new(row.size, row.worst.into(), row.median.into(), row.best.into())
    };
    duel_table(&duel.rows.iter().map(row).collect::<Vec<_>>())
}

/// The tables of all lines as one. A row's name has its line and its size, since the CSV goes by it.
fn by_size(lines: &[Labelled<'_, DuelCurve>]) -> Table {
    let mut rows = Vec::new();
    for line in lines {
        for row in &line.figures.rows {
            let mut cells = vec![Cell::text(format!("{}, {}", line.label, row.size))];
            cells.extend([row.worst, row.median, row.best].map(|ratio| Cell::ratio(ratio.into())));
            cells.push(Cell::number(Some(row.machines)));
            rows.push(cells);
        }
    }
    Table::new(&["cohort and size", "worst", "median", "best", "sampled"], rows)
}

/// A figure that rests on fewer than all of its line's machines says on how many.
fn outcome_row(line: &Labelled<'_, DuelCurve>) -> Vec<Cell> {
    let (duel, machines) = (line.figures, line.origin.sampled);
    let support = |row: &DuelPoint| match row.machines {
        all if all == machines => String::new(),
        some => format!(" ({})", counted(some, "machine")),
    };
    let wins = join(duel.wins().map(size_range));
    let gain = duel.best().filter(|_| !wins.is_empty());
    let gain = gain.map(|best| format!("{wins}, by up to {:.2}x{}", best.median, support(best)));
    let loss = duel.worst().filter(|row| row.worst < 1.0);
    let loss = loss.map(|row| format!("{} slower{}", times(1.0 / row.worst), support(row)));
    let answer = match line.origin.side {
        Side::Machines(outcome) if outcome.is_slow() => "no: slow window",
        _ if gain.is_none() => "no: never faster",
        _ => "where it wins",
    };
    let untuned = if duel.in_glibc { "" } else { " (not inside glibc)" };
    vec![
        Cell::text(format!("{}{untuned}", line.label)),
        Cell::text(answer),
        Cell::number(Some(machines)),
        Cell::text(loss.unwrap_or_else(|| "never loses".into())),
        Cell::text(gain.unwrap_or_else(|| "no size".into())),
    ]
}

/// Of one run.
fn outcome(duel: &DuelCurve) -> String {
    let setting = if duel.in_glibc {
        "inside glibc, rep movsb"
    } else {
        "glibc could not be tuned; bare rep movsb"
    };
    let wins = join(duel.wins().map(size_range));
    let gain = match duel.best().filter(|_| !wins.is_empty()) {
        Some(best) => format!("wins in the median at {wins}, by up to {:.2}x", best.median),
        None => "wins at no size in the median".to_owned(),
    };
    let cost = match duel.worst().filter(|row| row.worst < 1.0) {
        Some(row) => format!("at worst it is {} slower", times(1.0 / row.worst)),
        None => "it never loses".to_owned(),
    };
    let noun = if duel.rows.len() == 1 { "Size" } else { "Sizes" };
    format!("{setting} {gain}; {cost}. {noun} timed: {}.", size_range(&duel.rows))
}

fn size_range(rows: &[DuelPoint]) -> String {
    match rows {
        [] => String::new(),
        [only] => only.size.to_string(),
        [first, .., last] => format!("{} to {}", first.size, last.size),
    }
}
