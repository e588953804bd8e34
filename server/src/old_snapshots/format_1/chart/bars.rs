//! Horizontal bars for any labelled figures.

use askama::Template;

use super::frame::{WIDTH, figure, shortened, snap};
use super::legend::{Legend, LegendEntry};
use crate::old_snapshots::page::Chart;

const LABEL_HEIGHT: f64 = 21.0;
const BAR_HEIGHT: f64 = 14.0;
/// Leaves room for the value at the bar's end.
const LONGEST_BAR: f64 = WIDTH - 150.0;
const VALUE_GAP: f64 = 6.0;

/// One label, with a value for each series that has it.
pub(in crate::old_snapshots) struct Bar {
    pub(in crate::old_snapshots) label: String,
    pub(in crate::old_snapshots) values: Vec<Option<f64>>,
}

#[derive(Template)]
#[template(path = "templates/bars.svg", escape = "html")]
struct BarsSvg<'a> {
    title: &'a str,
    height: f64,
    keys: Vec<LegendEntry>,
    labels: Vec<PlacedLabel>,
    bars: Vec<PlacedBar>,
}

struct PlacedLabel {
    y: f64,
    text: String,
}

struct PlacedBar {
    series: usize,
    y: f64,
    width: f64,
    text: String,
}

pub(in crate::old_snapshots) fn bar_chart(
    name: &str,
    title: &str,
    unit: &str,
    series: &[&str],
    bars: &[Bar],
) -> Chart {
    // Bars have no dashes, so numbers tell the series apart.
    let numbered = |index: usize, text: &str| {
        if series.len() > 1 { format!("{}: {text}", index + 1) } else { text.to_owned() }
    };
    let names: Vec<_> =
        series.iter().enumerate().map(|(index, name)| numbered(index, name)).collect();
    let Legend { keys, height: mut y } = Legend::of(names.iter().map(String::as_str));
    let values = bars.iter().flat_map(|bar| bar.values.iter().flatten().copied());
    let largest = values.fold(f64::MIN_POSITIVE, f64::max);

    let mut labels = Vec::new();
    let mut placed = Vec::new();
    for bar in bars {
        labels.push(PlacedLabel { y: y + 16.0, text: shortened(&bar.label, WIDTH) });
        y += LABEL_HEIGHT;
        for (series, value) in bar.values.iter().take(keys.len()).enumerate() {
            let Some(value) = *value else { continue };
            let width = snap(LONGEST_BAR * value / largest).max(1.0);
            let text = numbered(series, &format!("{} {unit}", figure(value)));
            let text = shortened(&text, WIDTH - width - VALUE_GAP);
            placed.push(PlacedBar { series, y, width, text });
            y += BAR_HEIGHT;
        }
    }
    let svg = BarsSvg { title, height: y + 6.0, keys, labels, bars: placed }.to_string();
    Chart { name: name.into(), title: title.into(), svg, notes: Vec::new() }
}
