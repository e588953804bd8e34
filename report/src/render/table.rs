//! Tables, and text that is safe in a mail.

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
