//! What every chart shares: its width, and how it writes text and numbers.

pub(super) const WIDTH: f64 = 440.0;
/// Of an average character at the largest font size that the style sheet uses.
const CHARACTER_WIDTH: f64 = 6.9;

#[derive(Clone)]
pub(crate) struct Chart {
    /// Its file name, without `.svg`.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) svg: String,
    pub(super) height: f64,
    /// Who is behind it, and what it must be read with.
    pub(crate) notes: Vec<String>,
}

impl Chart {
    pub(super) fn new(name: &str, title: &str, height: f64, svg: String) -> Self {
        Self { name: name.into(), title: title.into(), svg, height, notes: Vec::new() }
    }
}

/// An estimate, since the reader's browser chooses the font.
pub(super) fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// Cuts `text` to `width` pixels, and marks the cut.
pub(super) fn shortened(text: &str, width: f64) -> String {
    let most = (width / CHARACTER_WIDTH) as usize;
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

/// Breaks `text` into lines of `width` pixels, at spaces where it can.
pub(super) fn wrapped(text: &str, width: f64) -> Vec<String> {
    let most = (width / CHARACTER_WIDTH) as usize;
    let mut lines = Vec::new();
    let mut rest = text;
    while let Some((end, _)) = rest.char_indices().nth(most) {
        let (line, after) = rest.split_at(rest[..end].rfind(' ').map_or(end, |space| space + 1));
        lines.push(line.trim_end().to_owned());
        rest = after;
    }
    lines.push(rest.to_owned());
    lines
}

/// About three significant digits.
pub(super) fn figure(value: f64) -> String {
    let decimals = match value {
        100.0.. | 0.0 => 0,
        10.0.. => 1,
        0.1.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

/// Tenths of a pixel are enough.
pub(super) fn snap(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
