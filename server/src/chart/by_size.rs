//! Rates or ratios by size, both axes logarithmic.

use offsetbench_report::Size;

use super::lines::{Panel, line_chart};
use super::scale::Scale;
use super::{Chart, Line};

/// `baseline` is the value at which two things are equal, for a chart of ratios.
pub(crate) fn size_chart(
    (name, title): (&str, &str),
    unit: &str,
    mut lines: Vec<Line>,
    thresholds: &[(String, Size)],
    baseline: Option<f64>,
) -> Option<Chart> {
    lines.retain(|line| !line.points.is_empty());
    let (smallest, largest) = bounds(lines.iter().flat_map(|line| &line.points).map(|it| it.0))?;
    let (lowest, highest) = bounds(lines.iter().flat_map(Line::values).chain(baseline))?;
    let marks = thresholds.chunk_by(|a, b| a.1 == b.1).map(|same| {
        let names: Vec<_> = same.iter().map(|it| it.0.as_str()).collect();
        (same[0].1.0 as f64, names.join(", "))
    });
    let panel = Panel {
        height: 210.0,
        x: Scale::sizes(smallest, largest),
        y: Scale::logarithmic(lowest, highest),
        x_title: "size of one copy".into(),
        y_title: unit.into(),
        describe: |x| Size(x as u64).to_string(),
        lines,
        shaded: Vec::new(),
        marks: marks.collect(),
        baseline,
    };
    Some(line_chart(name, title, &[panel]))
}

fn bounds(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}
