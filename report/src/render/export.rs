//! A run's figures for other programs.

use serde_json::json;

use super::{Cell, Table};
use crate::analysis::{Ladder, Placement};
use crate::{Distance, Point, Report, Routine};

/// One row for each distance of each sweep, and one for each point.
pub fn measurements_csv(report: &Report) -> String {
    let swept = report.sweeps.iter().flat_map(|sweep| {
        Distance::all().zip(&sweep.mb_per_s).map(|(distance, &rate)| Point {
            variant: sweep.variant.clone(),
            size: sweep.size,
            src_offset: sweep.src_offset,
            distance: Some(distance),
            ..Point::new(sweep.suite.clone(), sweep.routine.clone(), vec![rate])
        })
    });
    let row = |kind: &str, point: &Point| {
        let rates = [
            Some(point.rate()),
            point.mb_per_s.iter().min().copied(),
            point.mb_per_s.iter().max().copied(),
        ];
        let mut row = vec![
            Cell::text(kind),
            Cell::text(&point.suite),
            Cell::text(&point.routine),
            Cell::text(point.variant.as_ref().map_or("", |variant| variant.as_str())),
            Cell::number(point.size.map(|size| size.0)),
            Cell::number(point.src_offset),
            Cell::number(point.distance),
        ];
        row.extend(rates.map(|rate| Cell::number(rate.map(|rate| rate.0))));
        row
    };
    let rows =
        swept.map(|it| row("sweep", &it)).chain(report.points.iter().map(|it| row("point", it)));
    let header = [
        "kind",
        "suite",
        "routine",
        "variant",
        "size",
        "src_offset",
        "distance",
        "mb_per_s",
        "slowest_mb_per_s",
        "fastest_mb_per_s",
    ];
    Table::new(&header, rows).to_csv()
}

/// The ladder as glibc's string benchmarks write it, for its `compare_strings.py`. Timings are
/// nanoseconds a call. `None` when the run has no ladder.
pub fn benchtest_json(report: &Report) -> Option<String> {
    let ladder = Ladder::of(report);
    let sizes = ladder.sizes();
    // The script compares with the first, and needs a timing for each in every row.
    let mut routines = vec![Routine::VECTOR, Routine::REP_MOVSB, Routine::MOVQ_LOOP, Routine::LIBC];
    routines.retain(|routine| {
        sizes.iter().any(|&size| ladder.rate(routine, size, Placement::Slow).is_some())
    });
    let result = |size, placement| {
        let points: Option<Vec<_>> =
            routines.iter().map(|it| ladder.point(it, None, size, placement)).collect();
        let points = points?;
        let nanoseconds = |point: &&Point| {
            (size.0 as f64 * 1e5 / f64::from(point.rate().0)).round().max(1.0) / 100.0
        };
        Some(json!({
            "length": size.0,
            "align1": 0,
            "align2": points.first()?.distance,
            // The client puts each destination above its source.
            "dst > src": 1,
            "timings": points.iter().map(nanoseconds).collect::<Vec<_>>(),
        }))
    };
    let results: Vec<_> = sizes
        .iter()
        .flat_map(|&size| Placement::ALL.map(|it| result(size, it)))
        .flatten()
        .collect();
    let memcpy = json!({"bench-variant": "offsetbench", "ifuncs": routines, "results": results});
    (!results.is_empty()).then(|| {
        format!("{:#}\n", json!({"timing_type": "clock_gettime", "functions": {"memcpy": memcpy}}))
    })
}
