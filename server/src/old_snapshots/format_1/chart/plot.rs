//! A panel in pixels.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::frame::{WIDTH, shortened, snap, text_width};
use super::panel::{Line, Panel};
use super::scale::AxisTick;

/// The narrowest column that a pointer can hit.
const HOVER_WIDTH: f64 = 3.0;
/// Above a panel, for its unit.
const HEAD: f64 = 24.0;
/// Below a panel, for its ticks and title.
const FOOT: f64 = 38.0;
/// Between the y axis and its labels.
const TICK_GAP: f64 = 6.0;
/// Between a mark's label and its neighbours.
const LABEL_GAP: f64 = 4.0;
const LABEL_ROW_HEIGHT: f64 = 14.0;

pub(super) struct Plot<'a> {
    pub(super) panel: &'a Panel,
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) top: f64,
    pub(super) bottom: f64,
    pub(super) unit_y: f64,
    pub(super) marks: Vec<PlacedMark>,
}

#[derive(Clone, Copy)]
struct Pixel {
    x: f64,
    y: f64,
}

/// A rectangle as high as the panel.
pub(super) struct Stripe {
    pub(super) x: f64,
    pub(super) width: f64,
}

/// An invisible stripe whose title gives the values there.
pub(super) struct HoverColumn {
    pub(super) stripe: Stripe,
    pub(super) text: String,
}

pub(super) struct PlacedMark {
    pub(super) x: f64,
    pub(super) label: String,
    /// The middle of the label.
    pub(super) label_x: f64,
    /// The pixels that the label takes in its row.
    span: Range<f64>,
    row: usize,
}

impl<'a> Plot<'a> {
    /// Lays the panel out below `start`: its unit, the labels of its marks, and then the plot.
    pub(super) fn new(panel: &'a Panel, start: f64) -> Self {
        let widest_tick =
            panel.y.ticks.iter().map(|tick| text_width(&tick.label)).fold(0.0, f64::max);
        let left = (widest_tick + TICK_GAP).ceil().max(42.0);
        let (right, unit_y) = (WIDTH - 16.0, start + 13.0);
        let mut plot =
            Self { panel, left, right, unit_y, top: 0.0, bottom: 0.0, marks: Vec::new() };
        plot.marks = plot.place_marks();
        let rows = plot.marks.iter().map(|mark| mark.row + 1).max().unwrap_or(0);
        plot.top = start + HEAD + LABEL_ROW_HEIGHT * rows as f64;
        plot.bottom = plot.top + panel.height;
        plot
    }

    /// Where the next panel may start.
    pub(super) fn end(&self) -> f64 {
        self.bottom + FOOT
    }

    /// The template passes references, and the code here values.
    pub(super) fn x(&self, value: impl Borrow<f64>) -> f64 {
        let position = self.panel.x.position(*value.borrow()).clamp(0.0, 1.0);
        snap(self.left + (self.right - self.left) * position)
    }

    pub(super) fn y(&self, value: impl Borrow<f64>) -> f64 {
        let position = self.panel.y.position(*value.borrow()).clamp(0.0, 1.0);
        snap(self.bottom - self.panel.height * position)
    }

    fn path(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let pixels: Vec<_> = points.map(|(x, y)| Pixel { x: self.x(x), y: self.y(y) }).collect();
        let corners = match pixels[..] {
            // A line of no length is drawn as a dot.
            [only] => vec![only, only],
            _ => ends_of_level_stretches(&pixels),
        };
        let coordinates: String =
            corners.iter().map(|Pixel { x, y }| format!("{x} {y} ")).collect();
        format!("M{coordinates}")
    }

    pub(super) fn stroke(&self, line: &Line) -> String {
        self.path(line.points.iter().copied())
    }

    /// The outline of the line's spread: along its low edge, and back along its high one.
    pub(super) fn area(&self, line: &Line) -> Option<String> {
        if line.spread.iter().all(|(low, high)| low == high) {
            return None;
        }
        let edges = || line.points.iter().zip(&line.spread);
        let low_edge = edges().map(|(&(x, _), &(low, _))| (x, low));
        let high_edge = edges().map(|(&(x, _), &(_, high))| (x, high));
        Some(self.path(low_edge.chain(high_edge.rev())) + "Z")
    }

    pub(super) fn shades(&self, ranges: &[Range<f64>]) -> Vec<Stripe> {
        let stripe = |range: &Range<f64>| Stripe::between(self.x(range.start), self.x(range.end));
        ranges.iter().map(stripe).filter(|stripe| stripe.width > 0.0).collect()
    }

    /// Labels sit above the panel, where they cover nothing, each on the lowest row where it
    /// overlaps no other.
    fn place_marks(&self) -> Vec<PlacedMark> {
        let mut placed: Vec<PlacedMark> = Vec::new();
        for mark in self.panel.marks.iter().filter(|mark| self.panel.x.contains(mark.x)) {
            let x = self.x(mark.x);
            let label = shortened(&mark.label, WIDTH - LABEL_GAP);
            let label_x = centre_within_chart(x, &label);
            let reach = (text_width(&label) + LABEL_GAP) / 2.0;
            let span = label_x - reach..label_x + reach;
            let mut row = 0;
            while placed.iter().any(|other| other.row == row && overlap(&other.span, &span)) {
                row += 1;
            }
            placed.push(PlacedMark { x, label, label_x, span, row });
        }
        placed
    }

    pub(super) fn label_y(&self, mark: &PlacedMark) -> f64 {
        self.top - LABEL_GAP - LABEL_ROW_HEIGHT * mark.row as f64
    }

    pub(super) fn tick_label_x(&self, tick: &AxisTick) -> f64 {
        centre_within_chart(self.x(tick.value), &tick.label)
    }

    /// Each column reaches halfway to its neighbours.
    pub(super) fn columns(&self) -> Vec<HoverColumn> {
        let xs = self.readable_xs();
        let mut columns = Vec::new();
        let mut left = self.left;
        for (index, &x) in xs.iter().enumerate() {
            let right = match xs.get(index + 1) {
                Some(next) => snap(self.x(x).midpoint(self.x(next))),
                None => self.right,
            };
            let stripe = Stripe::between(left, right);
            columns.push(HoverColumn { stripe, text: self.panel.read_out(x) });
            left = right;
        }
        columns
    }

    /// Of points too close together for a pointer to tell apart, the lowest is read out.
    fn readable_xs(&self) -> Vec<f64> {
        let mut lowest_by_column = BTreeMap::new();
        for &(x, y) in self.panel.lines.iter().flat_map(|line| &line.points) {
            let column = (self.x(x) / HOVER_WIDTH) as i64;
            let (lowest_x, lowest_y) = lowest_by_column.entry(column).or_insert((x, y));
            if y < *lowest_y {
                (*lowest_x, *lowest_y) = (x, y);
            }
        }
        lowest_by_column.into_values().map(|(x, _)| x).collect()
    }
}

impl Stripe {
    fn between(left: f64, right: f64) -> Self {
        Self { x: left, width: snap(right - left) }
    }
}

/// As near to `x` as the middle of `label` can be without an end being cut off.
fn centre_within_chart(x: f64, label: &str) -> f64 {
    let half = text_width(label) / 2.0;
    snap(x.min(WIDTH - half).max(half))
}

fn overlap(one: &Range<f64>, other: &Range<f64>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Leaves out the pixels within a level stretch, which add nothing to the line.
fn ends_of_level_stretches(pixels: &[Pixel]) -> Vec<Pixel> {
    let mut ends = Vec::new();
    for stretch in pixels.chunk_by(|one, next| one.y == next.y) {
        match *stretch {
            [first, .., last] => ends.extend([first, last]),
            _ => ends.extend(stretch),
        }
    }
    ends
}
