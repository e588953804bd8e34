//! Rates by distance. A narrow window vanishes on a whole page, so zooms lead and a strip follows.

use std::ops::Range;

use offsetbench_report::{Distance, Window};

use super::frame::Chart;
use super::legend::LineName;
use super::lines::line_chart;
use super::panel::{Line, Mark, Panel, XMeaning};
use super::scale::Scale;
use super::zoom::{PAGE, Stretch, zooms};

/// Points across a zoom, and across the strip.
const ZOOM_POINTS: usize = 200;
const STRIP_POINTS: usize = 256;
/// A stretch may wrap, so whatever lies at a distance is also drawn a page before and after it.
const LAPS: [i64; 3] = [-PAGE, 0, PAGE];

/// A value for each distance.
pub(crate) struct Curve {
    pub(crate) label: LineName,
    pub(crate) values: Vec<f64>,
    /// `(low, high)` for each distance, or nothing.
    pub(crate) spread: Vec<(f64, f64)>,
}

impl Curve {
    /// At most `points` points. Each is the slowest of its distances, so that no dip is lost.
    fn thinned(&self, stretch: Stretch, points: usize) -> Line {
        let distances: Vec<_> = (stretch.first..=stretch.last).collect();
        let mut line = Line { label: self.label.clone(), ..Line::default() };
        for bucket in distances.chunks(stretch.distances_a_point(points)) {
            let indices = bucket.iter().map(|&distance| Distance::wrapping(distance).index());
            let slowest = indices
                .min_by(|&one, &other| self.values[one].total_cmp(&self.values[other]))
                .expect("a chunk is never empty");
            line.points.push((bucket[0] as f64, self.values[slowest]));
            line.spread.extend(self.spread.get(slowest));
        }
        line
    }
}

pub(crate) struct SweepChart<'a> {
    pub(crate) name: &'a str,
    pub(crate) title: &'a str,
    pub(crate) unit: &'a str,
    pub(crate) curves: Vec<Curve>,
    pub(crate) windows: Vec<Window>,
    pub(crate) shoulders: Vec<Window>,
    /// Distances with their labels.
    pub(crate) marks: &'a [(i64, &'a str)],
}

impl SweepChart<'_> {
    pub(crate) fn draw(&self) -> Option<Chart> {
        if self.curves.is_empty() {
            return None;
        }
        let mut panels: Vec<_> =
            zooms(&self.windows).into_iter().map(|zoom| self.panel(zoom, ZOOM_POINTS)).collect();
        if panels.len() > 1 {
            for panel in &mut panels {
                panel.height = 120.0;
            }
        }
        panels.push(self.strip(&panels));
        Some(line_chart(self.name, self.title, &panels))
    }

    /// The whole page, with the marks that no zoom shows.
    fn strip(&self, zooms: &[Panel]) -> Panel {
        let mut strip = self.panel(Stretch::WHOLE_PAGE, STRIP_POINTS);
        strip.height = 56.0;
        strip.y = Scale::from_zero(largest(&strip.lines), 3.0);
        strip.x_title = "all distances: the slowest of every 16".into();
        strip.marks.retain(|mark| !zooms.iter().any(|zoom| zoom.x.contains(mark.x)));
        strip
    }

    fn panel(&self, stretch: Stretch, points: usize) -> Panel {
        let lines: Vec<_> =
            self.curves.iter().map(|curve| curve.thinned(stretch, points)).collect();
        let mut panel = Panel {
            height: 170.0,
            x: Scale::distances(stretch.first, stretch.last),
            y: Scale::from_zero(largest(&lines), 5.0),
            x_title: "distance in bytes, modulo 4096".into(),
            y_title: self.unit.into(),
            x_meaning: XMeaning::Distances(stretch.distances_a_point(points)),
            lines,
            shaded: self.windows.iter().flat_map(shades).collect(),
            faintly_shaded: self.shoulders.iter().flat_map(shades).collect(),
            marks: Vec::new(),
            baseline: None,
        };
        let shoulders =
            self.shoulders.iter().map(|own| (own.last().index() as i64, format!("shoulder {own}")));
        let marks = self.marks.iter().map(|&(distance, label)| (distance, label.to_owned()));
        for (distance, label) in marks.chain(shoulders) {
            let mark = |lap| Mark { x: (distance + lap) as f64, label: label.clone() };
            panel.marks.extend(LAPS.map(mark));
        }
        panel
    }
}

/// A shade reaches half a distance beyond each end of its window.
fn shades(window: &Window) -> [Range<f64>; 3] {
    LAPS.map(|lap| {
        let start = (window.first().index() as i64 + lap) as f64 - 0.5;
        start..start + window.width() as f64
    })
}

fn largest(lines: &[Line]) -> f64 {
    lines.iter().flat_map(Line::ys).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strip_keeps_a_dip_of_four_distances() {
        let mut values = vec![50.0; Distance::COUNT];
        values[1001..1005].fill(2.0);
        let curve = Curve { label: "a".into(), values, spread: Vec::new() };
        let strip = curve.thinned(Stretch::WHOLE_PAGE, STRIP_POINTS);
        let dips: Vec<_> = strip.points.into_iter().filter(|&(_, rate)| rate < 50.0).collect();
        assert_eq!(dips, [(992.0, 2.0)]);
    }
}
