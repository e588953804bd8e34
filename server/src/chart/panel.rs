//! What one panel of a line chart shows, in the units of its data.

use std::ops::Range;

use offsetbench_report::{Distance, Size};

use super::frame::figure;
use super::legend::LineName;
use super::scale::Scale;

#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) label: LineName,
    /// `(x, y)`, ascending in x.
    pub(crate) points: Vec<(f64, f64)>,
    /// `(low, high)` for each point, or nothing.
    pub(crate) spread: Vec<(f64, f64)>,
}

impl Line {
    pub(super) fn xs(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&(x, _)| x)
    }

    /// Everything that the y axis must have room for.
    pub(super) fn ys(&self) -> impl Iterator<Item = f64> {
        let edges = self.spread.iter().flat_map(|&(low, high)| [low, high]);
        self.points.iter().map(|&(_, y)| y).chain(edges)
    }

    /// "rep movsb: 2.70 (2.50 to 3.10)", if the line has a point at `x`.
    fn read_out(&self, x: f64) -> Option<String> {
        let index = self.points.binary_search_by(|(at, _)| at.total_cmp(&x)).ok()?;
        let (_, y) = self.points[index];
        let spread = match self.spread.get(index) {
            Some(&(low, high)) if low != high => format!(" ({} to {})", figure(low), figure(high)),
            _ => String::new(),
        };
        Some(format!("{}: {}{spread}", self.label.text, figure(y)))
    }
}

/// A labelled vertical rule.
pub(super) struct Mark {
    pub(super) x: f64,
    pub(super) label: String,
}

/// What the x of a point stands for.
#[derive(Clone, Copy)]
pub(super) enum XMeaning {
    Size,
    /// The point has the slowest of this many distances, from its x on.
    Distances(usize),
}

impl XMeaning {
    fn describe(self, x: f64) -> String {
        let distance = |offset: usize| Distance::wrapping(x as i64 + offset as i64);
        match self {
            Self::Size => Size(x as u64).to_string(),
            Self::Distances(1) => format!("distance {}", distance(0)),
            Self::Distances(count) => {
                format!("slowest of distances {} to {}", distance(0), distance(count - 1))
            }
        }
    }
}

pub(super) struct Panel {
    pub(super) height: f64,
    pub(super) x: Scale,
    pub(super) y: Scale,
    pub(super) x_title: String,
    pub(super) y_title: String,
    pub(super) x_meaning: XMeaning,
    pub(super) lines: Vec<Line>,
    /// Stretches of x.
    pub(super) shaded: Vec<Range<f64>>,
    pub(super) faintly_shaded: Vec<Range<f64>>,
    pub(super) marks: Vec<Mark>,
    /// A value to draw a firmer rule at.
    pub(super) baseline: Option<f64>,
}

impl Panel {
    /// The name of `x`, and then a line of text for each value there.
    pub(super) fn read_out(&self, x: f64) -> String {
        let mut rows = vec![self.x_meaning.describe(x)];
        rows.extend(self.lines.iter().filter_map(|line| line.read_out(x)));
        rows.join("\n")
    }
}
