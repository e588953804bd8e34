//! Paragraphs and tables as text for a mail.

use offsetbench_report::visible;

use crate::old_snapshots::page::Table;

pub(super) const WIDTH: usize = 72;
const GUTTER: usize = 2;

pub(super) fn paragraph(text: &str) -> String {
    wrap(&ascii(text), WIDTH).join("\n") + "\n"
}

pub(super) fn join(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl Table {
    /// ASCII, at most 72 columns. Cells that do not fit continue on the next line.
    pub(super) fn to_text(&self) -> String {
        let header: Vec<_> = self.header.iter().map(|title| ascii(title)).collect();
        let rows: Vec<Vec<_>> = self
            .rows
            .iter()
            .map(|row| row.iter().map(|cell| ascii(cell.as_str())).collect())
            .collect();
        let columns: Vec<_> = (fit(&header, &rows).into_iter().enumerate())
            .map(|(index, width)| TextColumn { width, is_numeric: self.is_numeric(index) })
            .collect();
        let rule: Vec<_> = columns.iter().map(|column| "-".repeat(column.width)).collect();
        [&header, &rule].into_iter().chain(&rows).map(|row| row_lines(row, &columns)).collect()
    }
}

struct TextColumn {
    width: usize,
    is_numeric: bool,
}

impl TextColumn {
    fn pad(&self, text: &str) -> String {
        let width = self.width;
        if self.is_numeric { format!("{text:>width$}") } else { format!("{text:<width$}") }
    }
}

/// One row of a table, on as many lines as its tallest cell needs.
fn row_lines(row: &[String], columns: &[TextColumn]) -> String {
    let cells: Vec<_> =
        row.iter().zip(columns).map(|(cell, column)| wrap(cell, column.width)).collect();
    let height = cells.iter().map(Vec::len).max().unwrap_or(0);
    let mut text = String::new();
    for line in 0..height {
        let mut parts = Vec::new();
        for (cell, column) in cells.iter().zip(columns) {
            parts.push(column.pad(cell.get(line).map_or("", String::as_str)));
        }
        text += parts.join(&" ".repeat(GUTTER)).trim_end();
        text.push('\n');
    }
    text
}

/// The width of each column. A table that is too wide wraps first its titles, then its cells
/// between words, and at last the words themselves.
fn fit(header: &[String], rows: &[Vec<String>]) -> Vec<usize> {
    type Measure = fn(&str) -> usize;
    let longest_word: Measure = |text| text.split(' ').map(str::len).max().unwrap_or(0);
    let widths_by = |title_width: Measure, cell_width: Measure| -> Vec<usize> {
        let width_of = |column: usize| {
            let cells = rows.iter().map(|row| cell_width(&row[column]));
            cells.fold(title_width(&header[column]).max(1), usize::max)
        };
        (0..header.len()).map(width_of).collect()
    };
    let with_titles_wrapped = widths_by(longest_word, str::len);
    let with_cells_wrapped = widths_by(longest_word, longest_word);
    let with_words_split = vec![1; header.len()];

    let mut widths = widths_by(str::len, str::len);
    let room = WIDTH.saturating_sub(GUTTER * header.len().saturating_sub(1));
    for narrowest in [with_titles_wrapped, with_cells_wrapped, with_words_split] {
        while widths.iter().sum::<usize>() > room {
            let can_shrink = (0..widths.len()).filter(|&column| widths[column] > narrowest[column]);
            let Some(widest) = can_shrink.max_by_key(|&column| widths[column]) else { break };
            widths[widest] -= 1;
        }
    }
    widths
}

/// Printable ASCII: anything else becomes `?`, unless it is invisible.
fn ascii(text: &str) -> String {
    visible(text).replace(|c: char| !matches!(c, ' '..='~'), "?")
}

/// Lines of at most `width` characters, broken between words where possible.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        for piece in word.chars().collect::<Vec<_>>().chunks(width.max(1)) {
            match lines.last_mut() {
                Some(line) if line.chars().count() + 1 + piece.len() <= width => {
                    line.push(' ');
                    line.extend(piece);
                }
                _ => lines.push(piece.iter().collect()),
            }
        }
    }
    lines
}
