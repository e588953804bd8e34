//! Tables, and their form as mail-safe text.

use crate::text::visible;

/// The widest line of text output, as in glibc's commit messages.
pub const WIDTH: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    /// Right-aligned, and written to CSV as it is.
    Number(String),
}

impl Cell {
    /// Drops invisible characters.
    pub fn text(text: impl ToString) -> Self {
        Self::Text(visible(&text.to_string()).into_owned())
    }

    /// Empty when there is no value.
    pub fn number(value: Option<impl ToString>) -> Self {
        Self::Number(value.map(|value| value.to_string()).unwrap_or_default())
    }

    pub fn ratio(value: f64) -> Self {
        Self::Number(format!("{value:.2}"))
    }

    pub fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Number(text)) = self;
        text
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub header: Vec<String>,
    /// Each as long as the header.
    pub rows: Vec<Vec<Cell>>,
}

const GUTTER: usize = 2;

impl Table {
    pub fn new(header: &[impl ToString], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self {
            header: header.iter().map(ToString::to_string).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].is_number())
    }

    /// ASCII, within [`WIDTH`] columns if its words allow. A long cell continues on the next line.
    pub fn to_text(&self) -> String {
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

/// The width of each column. A table that is too wide wraps first its titles, and then its
/// cells between words.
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

    let mut widths = widths_by(str::len, str::len);
    let room = WIDTH.saturating_sub(GUTTER * header.len().saturating_sub(1));
    for narrowest in [with_titles_wrapped, with_cells_wrapped] {
        while widths.iter().sum::<usize>() > room {
            let can_shrink = (0..widths.len()).filter(|&column| widths[column] > narrowest[column]);
            let Some(widest) = can_shrink.max_by_key(|&column| widths[column]) else { break };
            widths[widest] -= 1;
        }
    }
    widths
}

/// Printable ASCII: anything else becomes `?`, unless it is invisible.
pub fn ascii(text: &str) -> String {
    visible(text).replace(|c: char| !matches!(c, ' '..='~'), "?")
}

/// Lines of at most `width` characters. A longer word gets a line of its own and stays whole,
/// because it may be a tunable, a path or a link.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + 1 + word.chars().count() <= width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
