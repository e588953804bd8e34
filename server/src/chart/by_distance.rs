//! Rates by distance. A narrow window vanishes on a whole page, so zooms lead and a strip follows.

use offsetbench_report::{Distance, Window};

use super::lines::{Panel, line_chart};
use super::scale::Scale;
use super::{Chart, Line};

const PAGE: i64 = Distance::COUNT as i64;
const MOST_ZOOMS: usize = 3;
/// Points across a zoom, and across the strip.
const ZOOM_POINTS: usize = 200;
const STRIP_POINTS: usize = 256;
const AROUND_ZERO: (i64, i64) = (-24, 88);

/// A value for each distance.
pub(crate) struct Curve {
    pub(crate) label: String,
    pub(crate) values: Vec<f64>,
    /// A low and a high value for each distance, or nothing.
    pub(crate) spread: Vec<(f64, f64)>,
}

pub(crate) struct SweepChart<'a> {
    pub(crate) name: &'a str,
    pub(crate) title: &'a str,
    pub(crate) unit: &'a str,
    pub(crate) curves: Vec<Curve>,
    pub(crate) windows: Vec<Window>,
    pub(crate) marks: &'a [(i64, &'a str)],
}

impl SweepChart<'_> {
    pub(crate) fn draw(&self) -> Option<Chart> {
        self.curves.first()?;
        let mut panels: Vec<_> =
            zooms(&self.windows).into_iter().map(|zoom| self.panel(zoom, ZOOM_POINTS)).collect();
        if panels.len() > 1 {
            panels.iter_mut().for_each(|panel| panel.height = 120.0);
        }
        // Distance 0 goes in the middle, where a dip beside it cannot hide under the axis.
        let mut strip = self.panel((-PAGE / 2, PAGE / 2 - 1), STRIP_POINTS);
        strip.y = Scale::from_zero(largest(&strip.lines), 3.0);
        (strip.height, strip.x_title) = (56.0, "all distances: the slowest of every 16".into());
        strip.marks.retain(|mark| {
            !panels.iter().any(|zoom| (0.0..=1.0).contains(&zoom.x.position(mark.0)))
        });
        panels.push(strip);
        Some(line_chart(self.name, self.title, &panels))
    }

    fn panel(&self, (first, last): (i64, i64), points: usize) -> Panel {
        let distances: Vec<_> = (first..=last).collect();
        let slowest_of_each_bucket = |curve: &Curve| {
            let at = |distance: i64| Distance::wrapping(distance).index();
            let mut line = Line { label: curve.label.clone(), ..Line::default() };
            for bucket in distances.chunks(distances.len().div_ceil(points)) {
                let slowest = bucket
                    .iter()
                    .map(|&it| at(it))
                    .min_by(|&a, &b| curve.values[a].total_cmp(&curve.values[b]));
                let slowest = slowest.expect("a chunk is never empty");
                line.points.push((bucket[0] as f64, curve.values[slowest]));
                line.spread.extend(curve.spread.get(slowest));
            }
            line
        };
        let mut panel = panel(
            (first, last),
            self.curves.iter().map(slowest_of_each_bucket).collect(),
            self.unit,
            &self.windows,
        );
        let laps = |&(at, label): &(i64, &str)| {
            [-PAGE, 0, PAGE].map(|lap| ((at + lap) as f64, label.to_owned()))
        };
        panel.marks = self.marks.iter().flat_map(laps).collect();
        panel
    }
}

/// Lines that have values at some distances only, zoomed like a sweep.
pub(crate) fn profile_chart(
    name: &str,
    title: &str,
    mut lines: Vec<Line>,
    windows: &[Window],
) -> Option<Chart> {
    let (first, last) = zooms(windows)[0];
    for line in &mut lines {
        line.points
            .iter_mut()
            .for_each(|it| it.0 = (first + (it.0 as i64 - first).rem_euclid(PAGE)) as f64);
        line.points.retain(|it| it.0 <= last as f64);
        line.points.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    lines.retain(|line| !line.points.is_empty());
    (!lines.is_empty())
        .then(|| line_chart(name, title, &[panel((first, last), lines, "GB/s", windows)]))
}

fn panel((first, last): (i64, i64), lines: Vec<Line>, unit: &str, windows: &[Window]) -> Panel {
    let laps = |window: &Window| {
        let start = window.0.index() as f64 - 0.5;
        [-PAGE, 0, PAGE].map(|lap| (start + lap as f64, start + lap as f64 + window.width() as f64))
    };
    Panel {
        height: 170.0,
        x: Scale::distances(first, last),
        y: Scale::from_zero(largest(&lines), 5.0),
        x_title: "distance in bytes, modulo 4096".into(),
        y_title: unit.into(),
        describe: |x| format!("distance {}", Distance::wrapping(x as i64)),
        lines,
        shaded: windows.iter().flat_map(laps).collect(),
        marks: Vec::new(),
        baseline: None,
    }
}

fn largest(lines: &[Line]) -> f64 {
    lines.iter().flat_map(Line::values).fold(0.0, f64::max)
}

/// The stretches to zoom in on: windows with a margin, merged where they meet.
fn zooms(windows: &[Window]) -> Vec<(i64, i64)> {
    let around = |window: &Window| {
        let (start, width) = (window.0.index() as i64, window.width() as i64);
        let start = if start >= PAGE / 2 { start - PAGE } else { start };
        let margin = (width * 3 / 4).max(24).min((PAGE - width) / 3);
        (start - margin, start + width + 2 * margin - 1)
    };
    let mut wanted: Vec<_> = windows.iter().map(around).collect();
    wanted.sort_unstable();
    let mut zooms: Vec<(i64, i64)> = Vec::new();
    for (first, last) in wanted {
        match zooms.last_mut() {
            Some(open) if first <= open.1 => open.1 = open.1.max(last).min(open.0 + PAGE - 1),
            _ => zooms.push((first, last)),
        }
    }
    zooms.sort_by_key(|zoom| zoom.0.abs());
    zooms.truncate(MOST_ZOOMS);
    if zooms.is_empty() { vec![AROUND_ZERO] } else { zooms }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(first: i64, last: i64) -> Window {
        Window(Distance::wrapping(first), Distance::wrapping(last))
    }

    #[test]
    fn zooms_follow_the_windows_and_merge_across_zero() {
        assert_eq!(zooms(&[]), [AROUND_ZERO]);
        assert_eq!(zooms(&[window(1, 31), window(4065, 4095)]), [(-55, 79)]);
        assert_eq!(zooms(&[window(1000, 1003), window(4064, 15)]), [(-68, 87), (976, 1051)]);
    }

    #[test]
    fn the_strip_keeps_a_dip_of_four_distances() {
        let values =
            (0..PAGE).map(|it| if (1001..1005).contains(&it) { 2.0 } else { 50.0 }).collect();
        let curves = vec![Curve { label: "a".into(), values, spread: Vec::new() }];
        let chart =
            SweepChart { name: "", title: "", unit: "", curves, windows: Vec::new(), marks: &[] };
        let strip = chart.panel((-2048, 2047), STRIP_POINTS);
        let dips: Vec<_> = strip.lines[0].points.iter().filter(|it| it.1 < 50.0).collect();
        assert_eq!(dips, [&(992.0, 2.0)]);
    }
}
