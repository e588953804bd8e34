//! Lays out line charts: one legend above one or more panels.

use std::collections::BTreeMap;
use std::fmt::Write;

use askama::Template;

use super::scale::Scale;
use super::{CHARACTER_WIDTH, Chart, Key, WIDTH, figure, legend, snap};

const LEFT: f64 = 42.0;
const RIGHT: f64 = WIDTH - 16.0;
/// Above a panel, for its unit; and below it, for its ticks and title.
const HEAD: f64 = 24.0;
const FOOT: f64 = 38.0;
/// The narrowest column that a pointer can hit.
const HOVER_WIDTH: f64 = 3.0;

#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) label: String,
    /// Ascending in x.
    pub(crate) points: Vec<(f64, f64)>,
    /// A low and a high value for each point, or nothing.
    pub(crate) spread: Vec<(f64, f64)>,
}

impl Line {
    pub(super) fn values(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|it| it.1).chain(self.spread.iter().flat_map(|it| [it.0, it.1]))
    }
}

pub(super) struct Panel {
    pub(super) height: f64,
    pub(super) x: Scale,
    pub(super) y: Scale,
    pub(super) x_title: String,
    pub(super) y_title: String,
    /// Names an x for the hover text.
    pub(super) describe: fn(f64) -> String,
    pub(super) lines: Vec<Line>,
    pub(super) shaded: Vec<(f64, f64)>,
    pub(super) marks: Vec<(f64, String)>,
    /// A value to draw a firmer rule at.
    pub(super) baseline: Option<f64>,
}

#[derive(Template)]
#[template(path = "charts/lines.svg", escape = "html")]
struct Svg<'a> {
    title: &'a str,
    height: f64,
    keys: Vec<Key>,
    panels: Vec<Laid<'a>>,
}

/// A panel in pixels.
struct Laid<'a> {
    panel: &'a Panel,
    top: f64,
    bottom: f64,
}

struct Mark<'a> {
    x: f64,
    label: &'a str,
    label_x: f64,
    label_y: f64,
    anchor: &'static str,
}

struct Column {
    x: f64,
    width: f64,
    text: String,
}

pub(super) fn line_chart(name: &str, title: &str, panels: &[Panel]) -> Chart {
    let (keys, mut height) = legend(panels[0].lines.iter().map(|line| line.label.as_str()));
    let mut laid = Vec::new();
    for panel in panels {
        laid.push(Laid { panel, top: height + HEAD, bottom: height + HEAD + panel.height });
        height += HEAD + panel.height + FOOT;
    }
    let svg = Svg { title, height, keys, panels: laid }.to_string();
    Chart { name: name.into(), title: title.into(), svg }
}

impl Laid<'_> {
    fn x(&self, value: &f64) -> f64 {
        snap(LEFT + (RIGHT - LEFT) * self.panel.x.position(*value).clamp(0.0, 1.0))
    }

    fn y(&self, value: &f64) -> f64 {
        snap(self.bottom - self.panel.height * self.panel.y.position(*value).clamp(0.0, 1.0))
    }

    fn path(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let pixels: Vec<_> = points.map(|(x, y)| (self.x(&x), self.y(&y))).collect();
        let mut path = String::from("M");
        // A level stretch needs only its ends; a lone point is drawn as a dot.
        for level in pixels.chunk_by(|a, b| a.1 == b.1) {
            let ends = [level[0], level[level.len() - 1]];
            for (x, y) in &ends[..if pixels.len() == 1 { 2 } else { level.len().min(2) }] {
                write!(path, "{x} {y} ").expect("writing to memory cannot fail");
            }
        }
        path
    }

    fn stroke(&self, line: &Line) -> String {
        self.path(line.points.iter().copied())
    }

    fn area(&self, line: &Line) -> Option<String> {
        let edges = || line.points.iter().zip(&line.spread);
        let outline =
            edges().map(|(at, it)| (at.0, it.0)).chain(edges().rev().map(|(at, it)| (at.0, it.1)));
        line.spread.iter().any(|it| it.0 != it.1).then(|| self.path(outline) + "Z")
    }

    fn shades(&self) -> Vec<(f64, f64)> {
        let shades = self
            .panel
            .shaded
            .iter()
            .map(|(from, to)| (self.x(from), snap(self.x(to) - self.x(from))));
        shades.filter(|shade| shade.1 > 0.0).collect()
    }

    /// Labels sit at the foot of the panel, each on the lowest row where it overlaps no other.
    fn marks(&self) -> Vec<Mark<'_>> {
        let mut taken: Vec<(f64, f64, usize)> = Vec::new();
        let inside =
            self.panel.marks.iter().filter(|it| (0.0..=1.0).contains(&self.panel.x.position(it.0)));
        let marks = inside.map(|(value, label)| {
            let (x, width) = (self.x(value), label.len() as f64 * CHARACTER_WIDTH + 4.0);
            let (from, label_x, anchor) =
                if x + width > WIDTH { (x - width, x - 4.0, "end") } else { (x, x + 4.0, "start") };
            let is_free = |row: &usize| {
                taken.iter().all(|it| it.2 != *row || it.1 <= from || from + width <= it.0)
            };
            let row = (0..).find(is_free).unwrap_or(0);
            taken.push((from, from + width, row));
            let lift = if self.panel.height > 100.0 { 26.0 } else { 5.0 };
            Mark {
                x,
                label,
                label_x: snap(label_x),
                label_y: self.bottom - lift - 14.0 * row as f64,
                anchor,
            }
        });
        marks.collect()
    }

    /// Invisible columns whose titles give the values. Where points crowd, the lowest speaks.
    fn columns(&self) -> Vec<Column> {
        let mut crowds = BTreeMap::<i64, (f64, f64)>::new();
        for &(x, y) in self.panel.lines.iter().flat_map(|line| &line.points) {
            let lowest = crowds.entry((self.x(&x) / HOVER_WIDTH) as i64).or_insert((x, y));
            if y < lowest.1 {
                *lowest = (x, y);
            }
        }
        let xs: Vec<f64> = crowds.into_values().map(|it| it.0).collect();
        let edge = |i: usize| match i {
            0 => LEFT,
            _ if i == xs.len() => RIGHT,
            _ => snap(self.x(&xs[i - 1]).midpoint(self.x(&xs[i]))),
        };
        let column = |i| Column {
            x: edge(i),
            width: snap(edge(i + 1) - edge(i)),
            text: self.values_at(xs[i]),
        };
        (0..xs.len()).map(column).collect()
    }

    fn values_at(&self, x: f64) -> String {
        let mut text = (self.panel.describe)(x);
        for line in &self.panel.lines {
            let Ok(i) = line.points.binary_search_by(|it| it.0.total_cmp(&x)) else { continue };
            text += &format!("\n{}: {}", line.label, figure(line.points[i].1));
            if let Some((low, high)) = line.spread.get(i).filter(|it| it.0 != it.1) {
                text += &format!(" ({} to {})", figure(*low), figure(*high));
            }
        }
        text
    }
}
