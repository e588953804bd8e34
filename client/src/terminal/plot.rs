//! A sweep as a few rows of columns, zoomed on its worst window.

use offsetbench_report::analysis::{NARROWEST_WINDOW, SweepReading};
use offsetbench_report::statistics::median;
use offsetbench_report::{Distance, Rate, Window};

use super::style::Style;

const COLUMNS: usize = 60;
const LABEL_EVERY: usize = 10;
/// Each row can be filled to this many heights.
const LEVELS: usize = 8;
/// A sweep without a dip is shown where Zen 3 has its window.
const USUAL_SUSPECT: Window = Window::new(Distance::wrapping(1), Distance::wrapping(31));

pub(super) fn plot(rates: &[Rate], reading: &SweepReading, rows: usize, style: Style) -> String {
    let dip = reading.worst().or(reading.shared_dip.as_ref());
    let axis = Axis::around(dip.map_or(USUAL_SUSPECT, |dip| with_shoulders(dip.window, reading)));
    let column_rate = |column| {
        let mut rates: Vec<_> = axis.distances(column).map(|at| rates[at.index()]).collect();
        median(&mut rates).unwrap_or(reading.usual)
    };
    let columns: Vec<_> = (0..COLUMNS).map(column_rate).collect();
    let top = columns.iter().copied().fold(reading.usual, Rate::max);

    let mut text = String::new();
    for row in (0..rows).rev() {
        let label = match row {
            0 => "0".into(),
            _ if row == rows - 1 => top.to_string(),
            _ => String::new(),
        };
        let bars: String =
            columns.iter().map(|rate| glyph(rate.over(top) * rows as f64, row, style)).collect();
        text += format!("{label:>7} |{bars}").trim_end();
        text.push('\n');
    }
    let tick = |column| format!("^{:<9}", axis.start(column));
    let ticks: String = (0..COLUMNS).step_by(LABEL_EVERY).map(tick).collect();
    format!("{text}{:9}{}\n", "", ticks.trim_end())
}

fn with_shoulders(window: Window, reading: &SweepReading) -> Window {
    let beside = |distance| {
        let mut shoulders = reading.shoulders.iter().map(|shoulder| shoulder.distances);
        shoulders.find(|shoulder| shoulder.widened(NARROWEST_WINDOW).contains(distance))
    };
    let first = beside(window.first()).map_or(window.first(), Window::first);
    let last = beside(window.last()).map_or(window.last(), Window::last);
    let whole = Window::new(first, last);
    if whole.width() > window.width() { whole } else { window }
}

/// What `row` shows of a column that is this many rows `tall`.
fn glyph(tall: f64, row: usize, style: Style) -> char {
    let glyphs = if style.unicode { " ▁▂▃▄▅▆▇█" } else { " __..oo##" };
    let height = (tall * LEVELS as f64).round().max(1.0) as usize;
    let level = height.saturating_sub(LEVELS * row).min(LEVELS);
    glyphs.chars().nth(level).unwrap_or(' ')
}

struct Axis {
    first: Distance,
    distances_a_column: usize,
}

impl Axis {
    /// The second label stands just before `focus`, which fills at most two thirds of the width.
    fn around(focus: Window) -> Self {
        let shown = (focus.width() * 3 / 2).min(Distance::COUNT);
        let distances_a_column = shown.div_ceil(COLUMNS);
        let lead = (LABEL_EVERY * distances_a_column) as i64;
        Self { first: focus.first().plus(-1 - lead), distances_a_column }
    }

    fn start(&self, column: usize) -> Distance {
        self.first.plus((column * self.distances_a_column) as i64)
    }

    fn distances(&self, column: usize) -> impl Iterator<Item = Distance> {
        let start = self.start(column);
        (0..self.distances_a_column as i64).map(move |step| start.plus(step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_is_a_notch_above_its_distances() {
        let rate = |distance| Rate(if USUAL_SUSPECT.contains(distance) { 2700 } else { 55000 });
        let rates: Vec<_> = Distance::all().map(rate).collect();
        let text = plot(
            &rates,
            &SweepReading::of(&rates, None),
            5,
            Style { colour: false, unicode: false },
        );
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(
            lines[0],
            format!("   55.0 |{}{}{}", "#".repeat(11), " ".repeat(31), "#".repeat(18))
        );
        assert_eq!(lines[5], "         ^4086     ^0        ^10       ^20       ^30       ^40");
    }
}
