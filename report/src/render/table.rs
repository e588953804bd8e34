//! Tables as mail-safe text and as CSV.

/// The widest line of text output, as in glibc's commit messages.
pub const WIDTH: usize = 72;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    Text(String),
    /// Right-aligned, and written to CSV as it is.
    Number(String),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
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
#[non_exhaustive]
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

    /// ASCII, at most [`WIDTH`] columns. Cells that do not fit continue on the next line.
    pub fn to_text(&self) -> String {
        let header: Vec<_> = self.header.iter().map(|title| ascii(title)).collect();
        let rows: Vec<Vec<_>> = self
            .rows
            .iter()
            .map(|row| row.iter().map(|cell| ascii(cell.as_str())).collect())
            .collect();
        let widths = fit(&header, &rows);
        let numeric: Vec<_> = (0..widths.len()).map(|column| self.is_numeric(column)).collect();
        let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();

        let mut text = String::new();
        for row in [&header, &rule].into_iter().chain(&rows) {
            let cells: Vec<_> =
                row.iter().zip(&widths).map(|(cell, &width)| wrap(cell, width)).collect();
            for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let padded = cells.iter().enumerate().map(|(column, lines)| {
                    let (part, width) =
                        (lines.get(line).map_or("", String::as_str), widths[column]);
                    if numeric[column] {
                        format!("{part:>width$}")
                    } else {
                        format!("{part:<width$}")
                    }
                });
                text += padded.collect::<Vec<_>>().join(&" ".repeat(GUTTER)).trim_end();
                text.push('\n');
            }
        }
        text
    }

    /// RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn to_csv(&self) -> String {
        let inert = |text: &str| match text.trim_start().starts_with(['=', '+', '-', '@']) {
            true => format!("'{text}"),
            false => text.to_owned(),
        };
        let rows = self.rows.iter().map(|row| {
            let field = |cell: &Cell| {
                if cell.is_number() { cell.as_str().into() } else { inert(cell.as_str()) }
            };
            row.iter().map(field).collect::<Vec<_>>()
        });
        // Quoted throughout, for spreadsheets that split at semicolons too.
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        for record in
            [self.header.iter().map(|title| inert(title)).collect()].into_iter().chain(rows)
        {
            writer.write_record(record).expect("rows are as long as the header");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("every field is a string")
    }
}

/// Narrows the table by wrapping first the titles, then the cells between words, then the words.
fn fit(header: &[String], rows: &[Vec<String>]) -> Vec<usize> {
    let longest_word = |text: &str| text.split(' ').map(str::len).max().unwrap_or(0);
    let widest = |title: fn(&str) -> usize, cell: fn(&str) -> usize| -> Vec<usize> {
        let column =
            |i: usize| rows.iter().map(|row| cell(&row[i])).fold(title(&header[i]), usize::max);
        (0..header.len()).map(|i| column(i).max(1)).collect()
    };
    let mut widths = widest(str::len, str::len);
    let room = WIDTH.saturating_sub(GUTTER * header.len().saturating_sub(1));
    for floors in
        [widest(longest_word, str::len), widest(longest_word, longest_word), widest(|_| 1, |_| 1)]
    {
        while widths.iter().sum::<usize>() > room {
            let shrinkable = (0..widths.len()).filter(|&i| widths[i] > floors[i]);
            let Some(column) = shrinkable.max_by_key(|&i| widths[i]) else { break };
            widths[column] -= 1;
        }
    }
    widths
}

/// Printable ASCII: anything else becomes `?`.
pub fn ascii(text: &str) -> String {
    text.replace(|c: char| !matches!(c, ' '..='~'), "?")
}

/// Lines of at most `width` characters, broken between words where possible.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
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
