//! Line charts: one legend above one or more panels.

use askama::Template;

use super::frame::Chart;
use super::legend::{Legend, LegendEntry};
use super::panel::Panel;
use super::plot::Plot;

#[derive(Template)]
#[template(path = "charts/lines.svg", escape = "html")]
struct LinesSvg<'a> {
    title: &'a str,
    height: f64,
    keys: Vec<LegendEntry>,
    plots: Vec<Plot<'a>>,
}

/// Every panel has the same series, in the same order.
pub(super) fn line_chart(name: &str, title: &str, panels: &[Panel]) -> Chart {
    let labels = panels[0].lines.iter().map(|line| &line.label);
    let Legend { keys, mut height } = Legend::of(labels);
    let mut plots = Vec::new();
    for panel in panels {
        let plot = Plot::new(panel, height);
        height = plot.end();
        plots.push(plot);
    }
    let svg = LinesSvg { title, height, keys, plots }.to_string();
    Chart::new(name, title, height, svg)
}
