//! A chart as a download, which must say by itself what it shows and where it is from.

use askama::Template;

use super::frame::{Chart, WIDTH, wrapped};

const MARGIN: f64 = 12.0;
const LINE_HEIGHT: f64 = 15.0;
/// Widths of text are estimated for a font of 12.5 pixels, and the source has one of 10.
const SMALL_PRINT_WIDTH: f64 = WIDTH * 1.25;

#[derive(Template)]
#[template(path = "charts/file.svg", escape = "html")]
struct File<'a> {
    title: &'a str,
    /// The small print again, unbroken, for programs and screen readers.
    description: String,
    width: f64,
    height: f64,
    heading: Vec<TextLine>,
    chart: String,
    source: Vec<TextLine>,
}

struct TextLine {
    y: f64,
    text: String,
}

impl Chart {
    /// The chart with its title above it and below it its notes and the lines of `source`.
    pub(crate) fn to_file(&self, source: &[String]) -> String {
        let mut y = MARGIN;
        let heading = text_lines(std::slice::from_ref(&self.title), WIDTH, &mut y);
        y += MARGIN;
        let chart_height = self.height;
        let place =
            format!(r#"<svg x="{MARGIN}" y="{y}" width="{WIDTH}" height="{chart_height}" "#);
        let chart = self.svg.replacen("<svg ", &place, 1);
        y += chart_height;
        let small_print = [&self.notes, source].concat();
        let description = small_print.join("\n");
        let source = text_lines(&small_print, SMALL_PRINT_WIDTH, &mut y);
        let (width, height) = (WIDTH + 2.0 * MARGIN, y + MARGIN);
        File { title: &self.title, description, width, height, heading, chart, source }.to_string()
    }
}

/// Places the paragraphs below `y`, and moves it past them.
fn text_lines(paragraphs: &[String], width: f64, y: &mut f64) -> Vec<TextLine> {
    let mut lines = Vec::new();
    for text in paragraphs.iter().flat_map(|paragraph| wrapped(paragraph, width)) {
        *y += LINE_HEIGHT;
        lines.push(TextLine { y: *y, text });
    }
    lines
}
