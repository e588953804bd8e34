//! The legend, which also gives each series its look.

use super::frame::{WIDTH, shortened, text_width};

/// The sample of a line, with the gaps on either side of its label.
const SWATCH_WIDTH: f64 = 42.0;
const ROW_HEIGHT: f64 = 17.0;

pub(super) struct LineStyle {
    pub(super) colour: &'static str,
    pub(super) dashes: &'static str,
}

/// The Okabe-Ito colours, each with its own dashes so that colour is never the only signal.
pub(super) const STYLES: [LineStyle; 6] = [
    LineStyle { colour: "#d55e00", dashes: "none" },
    LineStyle { colour: "#0072b2", dashes: "6 3" },
    LineStyle { colour: "#009e73", dashes: "1.5 2.5" },
    LineStyle { colour: "#cc79a7", dashes: "9 3 2 3" },
    LineStyle { colour: "#e69f00", dashes: "3 3" },
    LineStyle { colour: "#56b4e9", dashes: "12 4" },
];

pub(super) struct Legend {
    pub(super) keys: Vec<LegendEntry>,
    pub(super) height: f64,
}

/// One entry of a legend.
pub(super) struct LegendEntry {
    pub(super) index: usize,
    pub(super) label: String,
    pub(super) style: LineStyle,
    pub(super) x: f64,
    pub(super) y: f64,
}

impl Legend {
    /// Flows the labels into rows. Those beyond the last style get no key, and are not drawn.
    pub(super) fn of<'a>(labels: impl Iterator<Item = &'a str>) -> Self {
        let mut keys = Vec::new();
        let (mut x, mut y) = (0.0, 12.0);
        for (index, (label, style)) in labels.zip(STYLES).enumerate() {
            let label = shortened(label, WIDTH - SWATCH_WIDTH);
            let width = SWATCH_WIDTH + text_width(&label);
            if x > 0.0 && x + width > WIDTH {
                x = 0.0;
                y += ROW_HEIGHT;
            }
            keys.push(LegendEntry { index, label, style, x: x.round(), y });
            x += width;
        }
        Self { keys, height: y + 8.0 }
    }
}
