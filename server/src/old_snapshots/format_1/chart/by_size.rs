//! Rates or ratios by size, both axes logarithmic.

use offsetbench_report::Size;

use super::lines::line_chart;
use super::panel::{Line, Mark, Panel, XMeaning};
use super::scale::Scale;
use crate::old_snapshots::page::Chart;

/// `baseline` is the value at which two things are equal, for a chart of ratios.
pub(in crate::old_snapshots) fn size_chart(
    (name, title): (&str, &str),
    unit: &str,
    mut lines: Vec<Line>,
    thresholds: &[(String, Size)],
    baseline: Option<f64>,
) -> Option<Chart> {
    lines.retain(|line| !line.points.is_empty());
    let (smallest, largest) = bounds(lines.iter().flat_map(Line::xs))?;
    let (lowest, highest) = bounds(lines.iter().flat_map(Line::ys).chain(baseline))?;
    let panel = Panel {
        height: 210.0,
        x: Scale::sizes(smallest, largest),
        y: Scale::logarithmic(lowest, highest),
        x_title: "size of one copy".into(),
        y_title: unit.into(),
        x_meaning: XMeaning::Size,
        lines,
        shaded: Vec::new(),
        marks: marks(thresholds),
        baseline,
    };
    Some(line_chart(name, title, &[panel]))
}

/// Neighbouring thresholds of one size share a mark.
fn marks(thresholds: &[(String, Size)]) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    for (name, Size(bytes)) in thresholds {
        let x = *bytes as f64;
        match marks.last_mut() {
            Some(mark) if mark.x == x => mark.label += &format!(", {name}"),
            _ => marks.push(Mark { x, label: name.clone() }),
        }
    }
    marks
}

/// The smallest and the largest value.
fn bounds(mut values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let first = values.next()?;
    Some(values.fold((first, first), |(low, high), value| (low.min(value), high.max(value))))
}
