//! The tables of one run.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cell, Table};
use crate::analysis::{DuelRow, Ladder, Placement, median};
use crate::{Distance, Point, Report, Routine, Size, Suite, Variant};

/// GB/s by size: the vector loop beside `rep movsb` and libc, at the slow and the ordinary distance.
pub fn ladder_table(ladder: &Ladder<'_>, also: &[Size]) -> Table {
    let sizes =
        ladder.sizes().into_iter().filter(|size| size.0.is_power_of_two() || also.contains(size));
    let rows = sizes.flat_map(|size| {
        [Placement::Slow, Placement::Ordinary].into_iter().filter_map(move |placement| {
            let control = ladder.point(&Routine::VECTOR, None, size, placement);
            let libc = ladder.point(&Routine::LIBC, None, size, placement);
            let rate = |routine| Cell::number(ladder.rate(&routine, size, placement));
            let mut row = vec![Cell::number(Some(size.0)), Cell::number(Some(0))];
            row.push(Cell::number(control.or(libc)?.distance));
            row.extend(
                [Routine::VECTOR, Routine::REP_MOVSB, Routine::MOVQ_LOOP, Routine::LIBC].map(rate),
            );
            Some(row)
        })
    });
    Table::new(&["length", "align1", "align2", "vector", "rep movsb", "movq loop", "libc"], rows)
}

pub fn duel_table(rows: &[DuelRow]) -> Table {
    let row = |it: &DuelRow| {
        vec![
            Cell::number(Some(it.size.0)),
            Cell::ratio(it.worst),
            Cell::ratio(it.median),
            Cell::ratio(it.best),
        ]
    };
    Table::new(&["length", "worst", "median", "best"], rows.iter().map(row))
}

/// The large `read()` by buffer offset, in GB/s.
pub fn large_read_table(report: &Report) -> Table {
    let mut reads = BTreeMap::<_, [Option<_>; 2]>::new();
    let is_read = |it: &&Point| it.suite == Suite::OFFSET_READ && it.routine == Routine::READ;
    for point in report.points.iter().filter(is_read) {
        let column = [None, Some(Variant::FRESH)].iter().position(|it| *it == point.variant);
        if let (Some(size), Some(offset), Some(column)) = (point.size, point.distance, column) {
            reads.entry((size, offset)).or_default()[column] = Some(point.rate());
        }
    }
    let rows = reads.into_iter().map(|((size, offset), [touched, fresh])| {
        let own = if report.system.malloc_offset == Some(offset) { " (malloc here)" } else { "" };
        let offset = Cell::text(format!("{:#x}{own}", offset.index()));
        vec![Cell::text(size), offset, Cell::number(touched), Cell::number(fresh)]
    });
    Table::new(&["size", "buffer offset", "touched GB/s", "fresh GB/s"], rows)
}

/// The points of each suite that has no verdict, in the report's order.
pub fn other_suites(report: &Report) -> Vec<(&Suite, Vec<&Point>)> {
    let mut suites: Vec<(&Suite, Vec<&Point>)> = Vec::new();
    for point in &report.points {
        match suites.iter_mut().find(|(suite, _)| **suite == point.suite) {
            Some((_, points)) => points.push(point),
            None if [Suite::MEMCPY, Suite::OFFSET_READ].contains(&point.suite) => {}
            None => suites.push((&point.suite, vec![point])),
        }
    }
    suites
}

/// What sets a point apart within its suite, such as "vmsplice, 256 KiB, distance 16".
pub fn point_label(point: &Point) -> String {
    let parts = [
        Some(point.routine.to_string()),
        point.variant.as_ref().map(ToString::to_string),
        point.size.map(|size| size.to_string()),
        point.src_offset.filter(|it| it.index() != 0).map(|offset| format!("source {offset}")),
        point.distance.map(|distance| format!("distance {distance}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Any points, with their spread.
pub fn point_table(points: &[&Point]) -> Table {
    let row = |point: &&Point| {
        let rates = &point.mb_per_s;
        let spread =
            [rates.iter().min().copied(), median(&mut rates.clone()), rates.iter().max().copied()];
        [Cell::text(point_label(point))].into_iter().chain(spread.map(Cell::number)).collect()
    };
    Table::new(&["GB/s", "slowest", "median", "fastest"], points.iter().map(row))
}

/// Event counts by buffer offset. An event that is unavailable takes one row.
pub fn counter_table(report: &Report) -> Table {
    let offsets: BTreeSet<_> = report.counters.iter().map(|it| it.distance).collect();
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    for counter in &report.counters {
        let label = Cell::text(match (&counter.unavailable, &counter.variant) {
            (Some(reason), _) => format!("{}: unavailable, {reason}", counter.event),
            (None, Some(variant)) => format!("{}, {variant}", counter.event),
            (None, None) => counter.event.to_string(),
        });
        let row = rows.iter().position(|row| row[0] == label).unwrap_or_else(|| {
            rows.push([vec![label], vec![Cell::number(None::<u64>); offsets.len()]].concat());
            rows.len() - 1
        });
        rows[row][1 + offsets.range(..counter.distance).count()] = Cell::number(counter.count);
    }
    let title = |offset: &Option<Distance>| {
        offset.map_or("count".into(), |it| format!("at {:#x}", it.index()))
    };
    let header: Vec<_> =
        ["event".to_owned()].into_iter().chain(offsets.iter().map(title)).collect();
    Table::new(&header, rows)
}
