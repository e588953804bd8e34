//! CSV, written a row at a time.

use std::borrow::Cow;
use std::io::{self, Write};

use super::table::{Cell, Table};

/// Writes RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe.
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    pub fn new(out: W, header: &[impl AsRef<str>]) -> io::Result<Self> {
        let mut writer = Self::without_header(out);
        let titles: Vec<_> = header.iter().map(|title| Cell::text(title.as_ref())).collect();
        writer.write(&titles)?;
        Ok(writer)
    }

    /// For rows that follow a header which was written earlier.
    pub fn without_header(out: W) -> Self {
        // Text is quoted throughout, for spreadsheets that split at semicolons too.
        let writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(out);
        Self(writer)
    }

    /// `row` must be as long as the header.
    pub fn write(&mut self, row: &[Cell]) -> io::Result<()> {
        for cell in row {
            self.0.write_field(field(cell).as_bytes()).map_err(into_io_error)?;
        }
        self.0.write_record(None::<&[u8]>).map_err(into_io_error)
    }

    /// Writes out what is still buffered.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

fn field(cell: &Cell) -> Cow<'_, str> {
    let text = cell.as_str();
    let is_formula = !cell.is_number() && text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Keeps the kind of the writer's own error, so that a caller can tell a closed pipe.
fn into_io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// What `write` writes, as one string.
fn in_memory(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("rows are as long as the header, and memory takes every write");
    String::from_utf8(bytes).expect("every field is a string")
}

impl Table {
    /// As a [`CsvWriter`] writes it.
    pub fn to_csv(&self) -> String {
        in_memory(|bytes| {
            let mut writer = CsvWriter::new(bytes, &self.header)?;
            self.rows.iter().try_for_each(|row| writer.write(row))?;
            writer.finish().map(drop)
        })
    }
}
