//! A run's rates as CSV.

use std::io::{self, Write};

use super::csv::CsvWriter;
use super::table::Cell;
use crate::format::{Point, Report};
use crate::names::{Suite, Variant};
use crate::text::Text;
use crate::trial::Trial;
use crate::units::{Distance, Rate};

pub const MEASUREMENT_HEADER: [&str; 10] = [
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

/// One row for each distance of each sweep, one for each point, and one for each side of each
/// case of a trial.
pub fn write_measurements_csv(report: &Report, out: impl Write) -> io::Result<()> {
    let mut writer = CsvWriter::new(out, &MEASUREMENT_HEADER)?;
    for (kind, point) in measurements(report) {
        writer.write(&measurement_cells(kind, &point))?;
    }
    writer.finish().map(drop)
}

/// Each with its kind. A distance of a sweep comes as a point with one sample.
pub fn measurements(report: &Report) -> impl Iterator<Item = (&'static str, Point)> {
    let swept = report.sweeps.iter().flat_map(|sweep| {
        Distance::all().zip(&sweep.mb_per_s).map(|(distance, &rate)| Point {
            variant: sweep.variant.clone(),
            size: sweep.size,
            src_offset: sweep.src_offset,
            distance: Some(distance),
            ..Point::new(sweep.suite.clone(), sweep.routine.clone(), vec![rate])
        })
    });
    let points = report.points.iter().map(|point| ("point", point.clone()));
    swept.map(|point| ("sweep", point)).chain(points).chain(report.trial.iter().flat_map(sides))
}

/// A point for each case and side, with a sample for each round.
fn sides(trial: &Trial) -> Vec<(&'static str, Point)> {
    let (suite, matchup) = (Suite::new(trial.matchup.function.name()), &trial.matchup);
    let mut points = Vec::new();
    for timings in &trial.timings {
        let sides = [("trial_old", &matchup.old), ("trial_new", &matchup.new)];
        for ((kind, side), rates) in sides.into_iter().zip(timings.rates()) {
            let point = Point {
                variant: Some(Variant::new(timings.case.usage.key())),
                size: Some(timings.case.size),
                distance: Some(timings.case.distance),
                ..Point::new(suite.clone(), Text::lossy(&side.to_string()).into(), rates)
            };
            points.push((kind, point));
        }
    }
    points
}

/// The cells under [`MEASUREMENT_HEADER`].
pub fn measurement_cells(kind: &str, point: &Point) -> Vec<Cell> {
    vec![
        Cell::text(kind),
        Cell::text(&point.suite),
        Cell::text(&point.routine),
        Cell::text(point.variant.as_ref().map_or("", Variant::as_str)),
        Cell::number(point.size.map(|size| size.0)),
        Cell::number(point.src_offset),
        Cell::number(point.distance),
        megabytes(Some(point.rate())),
        megabytes(point.mb_per_s.iter().min().copied()),
        megabytes(point.mb_per_s.iter().max().copied()),
    ]
}

fn megabytes(rate: Option<Rate>) -> Cell {
    Cell::number(rate.map(|rate| rate.0))
}
