//! The tables of one run.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{Cell, Table};
use crate::format::{Counter, Point, Report};
use crate::names::{Routine, Suite, Variant};
use crate::statistics::median;
use crate::text::visible;
use crate::units::{Distance, Rate, Size};

/// The large `read()` by buffer offset, in GB/s.
pub fn large_read_table(report: &Report) -> Table {
    #[derive(Default)]
    struct ReadRates {
        touched: Option<Rate>,
        fresh: Option<Rate>,
    }
    let mut reads = BTreeMap::<(Size, Distance), ReadRates>::new();
    for point in &report.points {
        if point.suite == Suite::OFFSET_READ
            && point.routine == Routine::READ
            && let Some(place) = point.size.zip(point.distance)
        {
            if point.variant.is_none() {
                reads.entry(place).or_default().touched = Some(point.rate());
            } else if point.variant == Some(Variant::FRESH) {
                reads.entry(place).or_default().fresh = Some(point.rate());
            }
        }
    }
    let rows = reads.into_iter().map(|((size, offset), rates)| {
        let mark = if report.system.malloc_offset == Some(offset) { " (malloc here)" } else { "" };
        let offset = Cell::text(format!("{:#x}{mark}", offset.index()));
        vec![Cell::text(size), offset, Cell::number(rates.touched), Cell::number(rates.fresh)]
    });
    Table::new(&["size", "buffer offset", "touched GB/s", "fresh GB/s"], rows)
}

const WITH_TABLES_OF_THEIR_OWN: [Suite; 4] =
    [Suite::MEMCPY, Suite::OFFSET_READ, Suite::MEMSET, Suite::ALL_CORES];

/// The points of each suite that the analysis does not read, in the report's order.
pub fn other_suites(report: &Report) -> Vec<(&Suite, Vec<&Point>)> {
    let mut suites: Vec<(&Suite, Vec<&Point>)> = Vec::new();
    let mut positions = BTreeMap::new();
    for point in &report.points {
        if WITH_TABLES_OF_THEIR_OWN.contains(&point.suite) {
            continue;
        }
        let position = *positions.entry(visible(point.suite.as_str())).or_insert_with(|| {
            suites.push((&point.suite, Vec::new()));
            suites.len() - 1
        });
        let (_, points) = &mut suites[position];
        points.push(point);
    }
    suites
}

/// What sets a point apart within its suite, such as "vmsplice, 256 KiB, distance 16".
fn point_label(point: &Point) -> String {
    let source = point.src_offset.filter(|&offset| offset != Distance::ZERO);
    let parts = [
        Some(point.routine.to_string()),
        point.variant.as_ref().map(ToString::to_string),
        point.size.map(|size| size.to_string()),
        source.map(|offset| format!("source {offset}")),
        point.distance.map(|distance| format!("distance {distance}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Any points, with their spread.
pub fn point_table(points: &[&Point]) -> Table {
    let row = |point: &Point| {
        let rates = &point.mb_per_s;
        vec![
            Cell::text(point_label(point)),
            Cell::number(rates.iter().min()),
            Cell::number(median(&mut rates.clone())),
            Cell::number(rates.iter().max()),
        ]
    };
    Table::new(&["GB/s", "slowest", "median", "fastest"], points.iter().copied().map(row))
}

/// Event counts by buffer offset. An event that is unavailable takes one row.
pub fn counter_table(report: &Report) -> Table {
    let offsets: BTreeSet<_> = report.counters.iter().map(|counter| counter.distance).collect();
    let mut labels = Vec::new();
    let mut counts = BTreeMap::new();
    for counter in &report.counters {
        let label = counter_label(counter);
        if !labels.contains(&label) {
            labels.push(label.clone());
        }
        counts.insert((label, counter.distance), counter.count);
    }

    let mut header = vec!["event".to_owned()];
    header.extend(offsets.iter().map(|offset| match offset {
        Some(offset) => format!("at {:#x}", offset.index()),
        None => "count".to_owned(),
    }));
    let row = |label: String| {
        let count_at = |&offset| counts.get(&(label.clone(), offset)).copied().flatten();
        let mut row = vec![Cell::text(&label)];
        row.extend(offsets.iter().map(count_at).map(Cell::number));
        row
    };
    Table::new(&header, labels.into_iter().map(row))
}

fn counter_label(counter: &Counter) -> String {
    match (&counter.unavailable, &counter.variant) {
        (Some(reason), _) => format!("{}: unavailable, {reason}", counter.event),
        (None, Some(variant)) => format!("{}, {variant}", counter.event),
        (None, None) => counter.event.to_string(),
    }
}
