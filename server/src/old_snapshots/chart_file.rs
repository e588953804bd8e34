//! A chart as a download, which must say by itself what it shows and where it is from.

use askama::Template;

use super::page::Chart;

const WIDTH: f64 = 440.0;
const CHARACTER_WIDTH: f64 = 6.9;
const MARGIN: f64 = 12.0;
const LINE_HEIGHT: f64 = 15.0;
/// Widths of text are estimated for a font of 12.5 pixels, and the source has one of 10.
const SMALL_PRINT_WIDTH: f64 = WIDTH * 1.25;

#[derive(Template)]
#[template(path = "templates/file.svg", escape = "html")]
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

/// The chart with its title above it, and its notes and the lines of `source` below it.
pub(super) fn draw(chart: &Chart, source: &[String]) -> String {
    let mut y = MARGIN;
    let heading = text_lines(std::slice::from_ref(&chart.title), WIDTH, &mut y);
    y += MARGIN;
    let inner_height = height_of(&chart.svg).unwrap_or(WIDTH);
    let place = format!(r#"<svg x="{MARGIN}" y="{y}" width="{WIDTH}" height="{inner_height}" "#);
    y += inner_height;
    let small_print = [&chart.notes, source].concat();
    let source = text_lines(&small_print, SMALL_PRINT_WIDTH, &mut y);
    let file = File {
        title: &chart.title,
        description: small_print.join("\n"),
        width: WIDTH + 2.0 * MARGIN,
        height: y + MARGIN,
        heading,
        chart: chart.svg.replacen("<svg ", &place, 1),
        source,
    };
    file.to_string()
}

/// The last number of the `viewBox`.
fn height_of(svg: &str) -> Option<f64> {
    let view_box = svg.split("viewBox=\"").nth(1)?.split('"').next()?;
    view_box.rsplit(' ').next()?.parse().ok()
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

/// Breaks `text` into lines of `width` pixels, at spaces where it can.
fn wrapped(text: &str, width: f64) -> Vec<String> {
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
