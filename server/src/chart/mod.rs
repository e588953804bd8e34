//! Charts as SVG. Colours are attributes, so a chart stands alone as a file; inside a page, the
//! style sheet overrides them by class.

mod bars;
mod by_distance;
mod by_size;
mod lines;
mod scale;

pub(crate) use self::bars::{Bar, bar_chart};
pub(crate) use self::by_distance::{Curve, SweepChart, profile_chart};
pub(crate) use self::by_size::size_chart;
pub(crate) use self::lines::Line;

const WIDTH: f64 = 440.0;
/// Of an average character at the largest font size that the style sheet uses.
const CHARACTER_WIDTH: f64 = 6.9;

/// The Okabe-Ito colours, each with its own dashes so that colour is never the only signal.
const STYLES: [(&str, &str); 6] = [
    ("#d55e00", "none"),
    ("#0072b2", "6 3"),
    ("#009e73", "1.5 2.5"),
    ("#cc79a7", "9 3 2 3"),
    ("#e69f00", "3 3"),
    ("#56b4e9", "12 4"),
];

pub(crate) struct Chart {
    /// Its file name, without `.svg`.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) svg: String,
}

/// One entry of a legend, and the look of what it names.
struct Key {
    index: usize,
    label: String,
    colour: &'static str,
    dashes: &'static str,
    x: f64,
    y: f64,
}

/// Flows the labels into rows, and gives the height that they take.
fn legend<'a>(labels: impl Iterator<Item = &'a str>) -> (Vec<Key>, f64) {
    const SWATCH: f64 = 42.0;
    const ROW: f64 = 17.0;
    let (mut keys, mut x, mut y) = (Vec::new(), 0.0, 12.0);
    for (index, (label, (colour, dashes))) in labels.zip(STYLES).enumerate() {
        let label = shortened(label, ((WIDTH - SWATCH) / CHARACTER_WIDTH) as usize);
        let width = SWATCH + label.chars().count() as f64 * CHARACTER_WIDTH;
        if x > 0.0 && x + width > WIDTH {
            (x, y) = (0.0, y + ROW);
        }
        keys.push(Key { index, label, colour, dashes, x: x.round(), y });
        x += width;
    }
    (keys, y + 8.0)
}

fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

/// About three significant digits.
pub(crate) fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1]
        .iter()
        .position(|&from| value >= from)
        .unwrap_or(if value == 0.0 { 0 } else { 3 });
    format!("{value:.decimals$}")
}

/// Tenths of a pixel are enough.
fn snap(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
