//! All that a run's page shows, as one CSV table.
//!
//! It begins with the rows and columns of `offsetbench show --format csv`. Every other figure
//! takes one row, which has its own `kind`, a `name` and a `value`.

use std::io::{self, Write};

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{
    Cell, CsvWriter, MEASUREMENT_HEADER, fingerprint, join, measurement_cells, measurements,
    shoulder_words,
};
use offsetbench_report::statistics::median;
use offsetbench_report::{Counter, Distance, Size, ThresholdKind, Topic, Variant};
use serde::Serialize;
use serde_json::{Value, json};

/// `about` says where the file came from, as names and values.
pub(crate) fn write_run_csv(
    analysis: &Analysis<'_>,
    about: &[(&str, String)],
    out: impl Write,
) -> io::Result<()> {
    let header = [&MEASUREMENT_HEADER[..], &["median_mb_per_s", "name", "value"]].concat();
    let mut writer = CsvWriter::new(out, &header)?;
    for (kind, mut point) in measurements(analysis.report) {
        let mut row = measurement_cells(kind, &point);
        let median = median(&mut point.mb_per_s).map(|rate| rate.0);
        row.extend([Cell::number(median), Cell::text(""), Cell::text("")]);
        writer.write(&row)?;
    }

    let mut figures: Vec<_> =
        analysis.report.counters.iter().map(OtherFigure::of_counter).collect();
    for &topic in Topic::ALL {
        figures.extend(fields("verdict", topic.key(), analysis.verdicts.on(topic)));
    }
    if analysis.thresholds.is_measured() {
        for (kind, threshold) in analysis.thresholds.iter() {
            figures.extend(fields("threshold", kind.key(), threshold));
            figures.extend(crossover_figures(analysis, kind));
        }
    }
    figures.extend(fields("advice", "tuning", &analysis.tuning));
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

fn crossover_figures(analysis: &Analysis<'_>, kind: ThresholdKind) -> Vec<OtherFigure<'static>> {
    let mut figures = Vec::new();
    for step in analysis.crossovers.curve(kind) {
        for (usage, ratio) in [("repeated", step.repeated), ("then_read", step.then_read)] {
            let name = format!("{}.{usage}", kind.key());
            let figure = OtherFigure::new("crossover", name, Cell::ratio(ratio));
            figures.push(OtherFigure { size: Some(step.size), ..figure });
        }
    }
    figures
}

/// A row for each field of a part of the summary, under its name there, such as `cpu.slowdown`.
/// Empty fields are left out.
fn fields(kind: &'static str, owner: &str, part: &impl Serialize) -> Vec<OtherFigure<'static>> {
    let Value::Object(fields) = json!(part) else { return Vec::new() };
    let figures = fields
        .iter()
        .map(|(field, value)| OtherFigure::new(kind, format!("{owner}.{field}"), cell(value)));
    figures.filter(|figure| !figure.value.as_str().is_empty()).collect()
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Null => Cell::text(""),
        Value::Bool(_) | Value::Number(_) => Cell::number(Some(value)),
        Value::String(text) => Cell::text(text),
        Value::Array(items) => match items.as_slice() {
            [Value::Number(first), Value::Number(last)] => Cell::text(format!("{first}..{last}")),
            _ => Cell::text(join(items.iter().map(|item| cell(item).as_str().to_owned()))),
        },
        // A shoulder is the only object among the fields.
        Value::Object(_) => {
            let shoulder = serde_json::from_value(value.clone()).ok();
            Cell::text(shoulder_words(shoulder.as_slice()))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use offsetbench_report::render::write_measurements_csv;

    use super::*;
    use crate::builder::fixture;

    fn csv_of(analysis: &Analysis<'_>) -> String {
        let about = [("address", "https://example.org/runs/1".to_owned())];
        let mut csv = Vec::new();
        write_run_csv(analysis, &about, &mut csv).unwrap();
        String::from_utf8(csv).unwrap()
    }

    #[test]
    fn a_shoulder_is_written_in_words() {
        let csv = csv_of(&Analysis::of(&fixture("zen4")));
        assert!(csv.contains(r#""cpu.shoulders","2.3x at 16..31""#));
    }

    #[test]
    fn a_runs_csv_has_the_measurements_and_then_every_other_figure_of_its_page() {
        let report = fixture("reports/zen3-glibc2.36-all-suites");
        let analysis = Analysis::of(&report);
        let text = csv_of(&analysis);
        let mut measurements = Vec::new();
        write_measurements_csv(&report, &mut measurements).unwrap();
        for (measured, line) in str::from_utf8(&measurements).unwrap().lines().zip(text.lines()) {
            assert!(line.starts_with(measured), "{line}");
        }
        let rows: Vec<BTreeMap<String, String>> =
            csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
        let values = |kind: &str, name: &str| -> Vec<&str> {
            let chosen = rows.iter().filter(|row| row["kind"] == kind && row["name"] == name);
            chosen.map(|row| row["value"].as_str()).collect()
        };
        assert_eq!(values("verdict", "kernel.slowdown"), ["5.4"]);
        assert_eq!(values("verdict", "libc.sizes"), ["2113..524287"]);
        assert_eq!(values("fact", "Distribution"), ["Debian 12"]);
        assert_eq!(values("about", "address"), ["https://example.org/runs/1"]);

        let counter = report.counters.iter().find(|counter| counter.count.is_some()).unwrap();
        assert_eq!(values("counter", &counter.event)[0], counter.count.unwrap().to_string());
        let mut samples = report.points[0].mb_per_s.clone();
        samples.sort();
        let first_point = rows.iter().find(|row| row["kind"] == "point").unwrap();
        assert_eq!(first_point["median_mb_per_s"], samples[samples.len() / 2].0.to_string());
    }
}
