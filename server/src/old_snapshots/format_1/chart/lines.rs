//! Line charts: one legend above one or more panels.

use askama::Template;

use super::legend::{Legend, LegendEntry};
use super::panel::Panel;
use super::plot::Plot;
use crate::old_snapshots::page::Chart;

#[derive(Template)]
#[template(path = "templates/lines.svg", escape = "html")]
struct LinesSvg<'a> {
    title: &'a str,
    height: f64,
    keys: Vec<LegendEntry>,
    plots: Vec<Plot<'a>>,
}

/// Every panel has the same series, in the same order.
pub(super) fn line_chart(name: &str, title: &str, panels: &[Panel]) -> Chart {
    let labels = panels[0].lines.iter().map(|line| line.label.as_str());
    let Legend { keys, mut height } = Legend::of(labels);
    let mut plots = Vec::new();
    for panel in panels {
        let plot = Plot::new(panel, height);
        height = plot.end();
        plots.push(plot);
    }
    let svg = LinesSvg { title, height, keys, plots }.to_string();
    Chart { name: name.into(), title: title.into(), svg, notes: Vec::new() }
}
