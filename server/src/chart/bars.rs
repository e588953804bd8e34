//! Horizontal bars for any labelled figures.

use askama::Template;

use super::frame::{Chart, WIDTH, figure, shortened, snap};
use super::legend::{Legend, LegendEntry, LineName};

const LABEL_HEIGHT: f64 = 21.0;
const BAR_HEIGHT: f64 = 14.0;
/// Leaves room for the value at the bar's end.
const LONGEST_BAR: f64 = WIDTH - 150.0;
const VALUE_GAP: f64 = 6.0;

/// One label, with a value for each series that has it.
pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) values: Vec<Option<f64>>,
}

#[derive(Template)]
#[template(path = "charts/bars.svg", escape = "html")]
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

pub(crate) fn bar_chart(
    name: &str,
    title: &str,
    unit: &str,
    mut series: Vec<LineName>,
    bars: &[Bar],
) -> Chart {
    // Bars have no dashes, so numbers tell the series apart.
    let has_several = series.len() > 1;
    let numbered = |index: usize, text: &str| {
        if has_several { format!("{}: {text}", index + 1) } else { text.to_owned() }
    };
    for (index, name) in series.iter_mut().enumerate() {
        name.text = numbered(index, &name.text);
    }
    let Legend { keys, height: mut y } = Legend::of(series.iter());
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
    Chart::new(name, title, svg)
}
