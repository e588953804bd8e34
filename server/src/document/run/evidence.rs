//! The sections that show a run's measurements of `rep movsb` and of its other suites.

use offsetbench_report::analysis::{Analysis, Ladder, Placement};
use offsetbench_report::render::{self, Cell, Table};
use offsetbench_report::{Distance, Point, Report, Routine, Size, SizeRange, Skipped, visible};

use super::charts;
use super::repeat::memcpy_loop_command;
use super::tables::{MOST_ROWS, folded, shorten};
use crate::document::model::{Block, Document};

/// A report chooses how many suites it has; a page shows this many.
const MOST_SUITES: usize = 8;

pub(super) fn window(analysis: &Analysis<'_>) -> Vec<Block> {
    let mut blocks =
        vec![Block::charts([charts::copy_sweeps(analysis), charts::call_sweeps(analysis)])];
    blocks.extend(folded("One large read()", render::large_read_table(analysis.report)));
    blocks
}

pub(super) fn sizes(analysis: &Analysis<'_>) -> Vec<Block> {
    let both_sides_of_each_end = |range: &SizeRange| {
        let [below, above] = range.neighbours();
        [below, range.first(), range.last(), above]
    };
    let slow_sizes = analysis.verdicts.libc.sizes();
    let edges: Vec<_> = slow_sizes.iter().flat_map(both_sides_of_each_end).collect();
    vec![
        Block::charts([charts::ladder(analysis)]),
        Block::Folded(
            "GB/s by length and alignment of source and destination".into(),
            ladder_table(&analysis.ladder, &edges),
        ),
    ]
}

/// GB/s by size: the vector loop beside `rep movsb` and libc, at the slow and the ordinary distance.
/// It has the sizes that are powers of two, and those in `also`.
fn ladder_table(ladder: &Ladder<'_>, also: &[Size]) -> Table {
    let mut rows = Vec::new();
    for size in ladder.sizes() {
        if size.0.is_power_of_two() || also.contains(&size) {
            rows.extend(ladder_row(ladder, size, Placement::Slow));
            rows.extend(ladder_row(ladder, size, Placement::Ordinary));
        }
    }
    Table::new(&["length", "align1", "align2", "vector", "rep movsb", "libc"], rows)
}

fn ladder_row(ladder: &Ladder<'_>, size: Size, placement: Placement) -> Option<Vec<Cell>> {
    let point = |routine| ladder.point(&routine, None, size, placement);
    let rate = |routine| Cell::number(point(routine).map(Point::rate));
    let distance = point(Routine::VECTOR).or_else(|| point(Routine::LIBC))?.distance;
    Some(vec![
        Cell::number(Some(size.0)),
        Cell::number(Some(Distance::ZERO)),
        Cell::number(distance),
        rate(Routine::VECTOR),
        rate(Routine::REP_MOVSB),
        rate(Routine::LIBC),
    ])
}

/// Returns whether anything had to be left out.
pub(super) fn add_other_suites(document: &mut Document, report: &Report) -> bool {
    let suites = render::other_suites(report);
    let mut is_cut = suites.len() > MOST_SUITES;
    for (suite, mut points) in suites.into_iter().take(MOST_SUITES) {
        is_cut |= points.len() > MOST_ROWS;
        points.truncate(MOST_ROWS);
        add_suite(document, &visible(suite.as_str()), render::point_table(&points));
    }
    let mut counters = render::counter_table(report);
    is_cut |= shorten(&mut counters).is_some();
    add_suite(document, "counters", counters);
    is_cut
}

/// A suite's own name may be anything, so an odd one is encoded in its anchor.
fn add_suite(document: &mut Document, suite: &str, table: Table) {
    let is_plain = suite.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let anchor = if is_plain { suite.to_owned() } else { format!("_{}", hex::encode(suite)) };
    let heading = format!("Also measured: {suite}");
    document.add(&format!("suite-{anchor}"), &heading, [Block::Table(table)]);
}

pub(super) fn repeat(analysis: &Analysis<'_>) -> Vec<Block> {
    let Some(command) = memcpy_loop_command(analysis) else { return Vec::new() };
    let core = match analysis.cpu.core_kind {
        Some(kind) => format!("one of the {kind} cores, as this run did"),
        None => "one core".to_owned(),
    };
    let note = format!(
        "memcpy_loop is scratch/memcpy_loop.cpp in github.com/ska-sa/katgpucbf. The first line is \
         this run's worst case, and the second an ordinary distance. Add a CPU's number to each to \
         keep it on {core}."
    );
    vec![Block::Command(command), Block::Note(note)]
}

/// What the client skipped, and whether the page shows less than the report holds.
pub(super) fn left_out(report: &Report, suites_are_cut: bool) -> Vec<Block> {
    let row = |skipped: &Skipped| {
        vec![
            Cell::text(&skipped.suite),
            Cell::text(skipped.routine.as_ref().map_or("", Routine::as_str)),
            Cell::text(&skipped.reason),
        ]
    };
    let table = Table::new(&["suite", "routine", "reason"], report.skipped.iter().map(row));
    let mut blocks = vec![Block::Table(table)];
    if suites_are_cut {
        blocks.push(Block::Paragraph(format!(
            "This page shows at most {MOST_SUITES} other suites, and {MOST_ROWS} rows of each and \
             of the counters. The report has the rest."
        )));
    }
    blocks
}
