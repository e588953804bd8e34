//! The legend, which also gives each series its look.

use super::frame::{WIDTH, text_width, wrapped};

/// The sample of a line, with the gaps on either side of its label.
const SWATCH_WIDTH: f64 = 42.0;
pub(super) const ROW_HEIGHT: f64 = 17.0;

#[derive(Clone, Copy)]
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

/// What a line is called in the legend.
#[derive(Clone, Default)]
pub(crate) struct LineName {
    pub(crate) text: String,
    /// Set for a line that must look the same in several charts. Others go by their position.
    pub(crate) style: Option<usize>,
}

impl<T: Into<String>> From<T> for LineName {
    fn from(text: T) -> Self {
        Self { text: text.into(), style: None }
    }
}

pub(super) struct Legend {
    pub(super) keys: Vec<LegendEntry>,
    pub(super) height: f64,
}

/// One entry of a legend.
pub(super) struct LegendEntry {
    pub(super) index: usize,
    /// A long label is broken, and never cut: its last word may be the one that matters.
    pub(super) lines: Vec<String>,
    pub(super) style: LineStyle,
    pub(super) x: f64,
    pub(super) y: f64,
}

impl Legend {
    /// Flows the labels into rows. Those beyond the last style get no key, and are not drawn.
    pub(super) fn of<'a>(names: impl Iterator<Item = &'a LineName>) -> Self {
        let mut keys = Vec::new();
        let (mut x, mut y) = (0.0, 12.0);
        for (position, name) in names.take(STYLES.len()).enumerate() {
            let width = SWATCH_WIDTH + text_width(&name.text);
            if x > 0.0 && x + width > WIDTH {
                x = 0.0;
                y += ROW_HEIGHT;
            }
            let (index, lines) =
                (name.style.unwrap_or(position), wrapped(&name.text, WIDTH - SWATCH_WIDTH));
            let further_rows = lines.len() as f64 - 1.0;
            keys.push(LegendEntry { index, lines, style: STYLES[index], x: x.round(), y });
            x += width;
            y += ROW_HEIGHT * further_rows;
        }
        Self { keys, height: y + 8.0 }
    }
}
