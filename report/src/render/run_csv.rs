//! All that a run's page shows, as one CSV table.
//!
//! It begins with the rows and columns of [`super::write_measurements_csv`]. Every other figure
//! takes one row, which has its own `kind`, a `name` and a `value`.

use std::io::{self, Write};

use super::csv::CsvWriter;
use super::fingerprint::fingerprint;
use super::measurements::{self, measurements, megabytes};
use super::table::Cell;
use super::words::{join, shoulder_words};
use crate::analysis::{Analysis, CrossoverStep};
use crate::format::Counter;
use crate::names::Variant;
use crate::statistics::median;
use crate::thresholds::{Threshold, ThresholdKind};
use crate::tuning::Tuning;
use crate::units::{Distance, Size};
use crate::verdict::{Cause, Topic, Verdict, Verdicts};

/// `about` says where the file came from, as names and values.
pub fn write_run_csv(
    analysis: &Analysis<'_>,
    about: &[(&str, String)],
    out: impl Write,
) -> io::Result<()> {
    let header = [&measurements::HEADER[..], &["median_mb_per_s", "name", "value"]].concat();
    let mut writer = CsvWriter::new(out, &header)?;
    for (kind, mut point) in measurements(analysis.report) {
        let mut row = measurements::cells(kind, &point);
        row.extend([megabytes(median(&mut point.mb_per_s)), Cell::text(""), Cell::text("")]);
        writer.write(&row)?;
    }

    let mut figures: Vec<_> =
        analysis.report.counters.iter().map(OtherFigure::of_counter).collect();
    figures.extend(duel_figures(analysis));
    let verdicts = Verdicts::from(analysis);
    for &topic in Topic::ALL {
        figures.extend(verdict_figures(topic, verdicts.on(topic)));
    }
    if analysis.thresholds.is_measured() {
        for (kind, threshold) in analysis.thresholds.iter() {
            figures.extend(threshold_figures(kind, threshold));
            figures.extend(crossover_figures(kind, analysis.crossovers.curve(kind)));
        }
    }
    if let Some(tuning) = &analysis.tuning {
        figures.extend(tuning_figures(tuning));
    }
    for (label, value) in fingerprint(analysis.report) {
        figures.push(OtherFigure::new("fact", label, Cell::text(value)));
    }
    for (name, value) in about {
        figures.push(OtherFigure::new("about", name, Cell::text(value)));
    }
    figures.into_iter().try_for_each(|figure| writer.write(&figure.cells()))?;
    writer.finish().map(drop)
}

/// A row that holds no rate.
struct OtherFigure<'a> {
    kind: &'static str,
    suite: &'a str,
    routine: &'a str,
    variant: &'a str,
    size: Option<Size>,
    distance: Option<Distance>,
    name: String,
    value: Cell,
}

impl<'a> OtherFigure<'a> {
    fn new(kind: &'static str, name: impl ToString, value: Cell) -> Self {
        let name = name.to_string();
        Self { kind, suite: "", routine: "", variant: "", size: None, distance: None, name, value }
    }

    fn of_counter(counter: &'a Counter) -> Self {
        let value = match &counter.unavailable {
            Some(reason) => Cell::text(format!("unavailable: {reason}")),
            None => Cell::number(counter.count),
        };
        Self {
            suite: counter.suite.as_str(),
            routine: counter.routine.as_str(),
            variant: counter.variant.as_ref().map_or("", Variant::as_str),
            size: counter.size,
            distance: counter.distance,
            ..Self::new("counter", &counter.event, value)
        }
    }

    fn cells(self) -> Vec<Cell> {
        let empty = || Cell::text("");
        let mut row = [self.kind, self.suite, self.routine, self.variant].map(Cell::text).to_vec();
        let src_offset = empty();
        row.extend([Cell::number(self.size.map(|size| size.0)), src_offset]);
        row.push(Cell::number(self.distance));
        let rates = [empty(), empty(), empty(), empty()];
        row.extend(rates);
        row.extend([Cell::text(self.name), self.value]);
        row
    }
}

fn duel_figures(analysis: &Analysis<'_>) -> Vec<OtherFigure<'static>> {
    let routine = if analysis.duel.in_glibc { "libc_movsb" } else { "rep_movsb" };
    let mut figures = Vec::new();
    for row in &analysis.duel.rows {
        for (name, ratio) in [("worst", row.worst), ("median", row.median), ("best", row.best)] {
            let figure = OtherFigure::new("duel", name, Cell::ratio(ratio));
            figures.push(OtherFigure { routine, size: Some(row.size), ..figure });
        }
    }
    figures
}

fn verdict_figures(topic: Topic, verdict: &Verdict) -> Vec<OtherFigure<'static>> {
    let fields = [
        ("status", Cell::text(verdict.status.key())),
        ("cause", Cell::text(verdict.cause.map_or("", Cause::key))),
        ("slowdown", Cell::number(verdict.slowdown)),
        ("windows", Cell::text(join(verdict.windows.iter().flatten()))),
        ("shoulders", Cell::text(shoulder_words(verdict.shoulders.as_deref().unwrap_or_default()))),
        ("sizes", Cell::text(join(verdict.sizes.iter().flatten()))),
        ("from_size", Cell::number(verdict.from_size.map(|size| size.0))),
        ("approximate", Cell::number(verdict.approximate)),
        ("reason", Cell::text(verdict.reason.as_deref().unwrap_or_default())),
    ];
    named_fields("verdict", topic.key(), fields)
}

fn threshold_figures(kind: ThresholdKind, threshold: &Threshold) -> Vec<OtherFigure<'static>> {
    let bytes = |size: Option<Size>| Cell::number(size.map(|size| size.0));
    let fields = [
        ("current", bytes(threshold.current)),
        ("measured", Cell::text(join(threshold.measured))),
        ("advice", Cell::text(threshold.advice.key())),
        ("reason", Cell::text(threshold.reason.key())),
        ("suggested", bytes(threshold.suggested)),
        ("gain", Cell::number(threshold.gain)),
        ("window_gain", Cell::number(threshold.window_gain)),
        ("loss", Cell::number(threshold.loss)),
        ("all_cores", Cell::text(join(threshold.all_cores))),
    ];
    named_fields("threshold", kind.key(), fields)
}

fn tuning_figures(tuning: &Tuning) -> Vec<OtherFigure<'static>> {
    let fields = [
        ("glibc_tunables", Cell::text(&tuning.glibc_tunables)),
        ("gain", Cell::number(Some(tuning.gain))),
        ("gain_size", Cell::number(Some(tuning.gain_size.0))),
        ("loss", Cell::number(Some(tuning.loss))),
        ("loss_size", Cell::number(Some(tuning.loss_size.0))),
    ];
    named_fields("advice", "tuning", fields)
}

fn crossover_figures(kind: ThresholdKind, curve: &[CrossoverStep]) -> Vec<OtherFigure<'static>> {
    let mut figures = Vec::new();
    for step in curve {
        let fields =
            [("repeated", Cell::ratio(step.repeated)), ("then_read", Cell::ratio(step.then_read))];
        for figure in named_fields("crossover", kind.key(), fields) {
            figures.push(OtherFigure { size: Some(step.size), ..figure });
        }
    }
    figures
}

/// Named as in the summary's JSON, such as `cpu.slowdown`. Empty fields are left out.
fn named_fields(
    kind: &'static str,
    owner: &str,
    fields: impl IntoIterator<Item = (&'static str, Cell)>,
) -> Vec<OtherFigure<'static>> {
    let filled = fields.into_iter().filter(|(_, value)| !value.as_str().is_empty());
    filled.map(|(field, value)| OtherFigure::new(kind, format!("{owner}.{field}"), value)).collect()
}
