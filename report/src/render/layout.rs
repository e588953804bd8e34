//! Lays a table out for a terminal or a mail: ASCII, 72 columns, and no cell broken over two lines.
//!
//! A cell that wraps reads as two rows. So where a table is too wide, a long last cell moves to a
//! line below its row, and a long first cell to a line above. If that is not enough, or if a
//! column in between is long too, the columns are shared between two tables.

use super::table::{Table, WIDTH, ascii, wrap};

const GUTTER: &str = "  ";
const INDENT: &str = "    ";
/// In a table that is too wide, a last cell keeps its place up to this width.
const LONGEST_LAST_CELL: usize = 26;

struct Column {
    title: String,
    cells: Vec<String>,
    is_numeric: bool,
}

impl Column {
    /// That of the widest of its texts that are no wider than `limit`.
    fn width(&self, limit: usize) -> usize {
        let texts = self.cells.iter().chain([&self.title]);
        texts.map(String::len).filter(|&width| width <= limit).max().unwrap_or(0)
    }
}

impl Table {
    pub fn to_text(&self) -> String {
        let column = |(position, title): (usize, &String)| Column {
            title: ascii(title),
            cells: self.rows.iter().map(|row| ascii(row[position].as_str())).collect(),
            is_numeric: self.is_numeric(position),
        };
        let columns: Vec<_> = self.header.iter().enumerate().map(column).collect();
        columns.split_first().map(|(first, others)| beside(first, others)).unwrap_or_default()
    }
}

fn beside(first: &Column, others: &[Column]) -> String {
    let taken = |widths: &[usize]| widths.iter().map(|width| width + GUTTER.len()).sum::<usize>();
    let mut widths: Vec<_> = others.iter().map(|column| column.width(usize::MAX)).collect();
    let is_too_wide = first.width(usize::MAX) + taken(&widths) > WIDTH;
    // Below another long cell, the last one would read as the rest of that cell.
    let has_long_middle = widths.iter().rev().skip(1).any(|&width| width > LONGEST_LAST_CELL);
    if is_too_wide && let (Some(width), Some(last)) = (widths.last_mut(), others.last()) {
        *width = last.width(LONGEST_LAST_CELL);
    }
    let room = WIDTH.checked_sub(taken(&widths)).filter(|_| !(is_too_wide && has_long_middle));
    let Some(room) = room else {
        let (left, right) = others.split_at(others.len() / 2);
        return format!("{}\n{}", beside(first, left), beside(first, right));
    };
    widths.insert(0, first.width(room));

    let columns: Vec<_> = [first].into_iter().chain(others).collect();
    let rule: Vec<_> = widths.iter().map(|&width| "-".repeat(width)).collect();
    let mut text = line(&columns, &widths, columns.iter().map(|column| &column.title));
    text += &line(&columns, &widths, rule.iter());
    for row in 0..first.cells.len() {
        text += &line(&columns, &widths, columns.iter().map(|column| &column.cells[row]));
    }
    text
}

fn line<'a>(
    columns: &[&Column],
    widths: &[usize],
    cells: impl Iterator<Item = &'a String>,
) -> String {
    let (mut above, mut below, mut padded) = (String::new(), String::new(), Vec::new());
    for (position, cell) in cells.enumerate() {
        let width = widths[position];
        let mut cell = cell.as_str();
        if cell.len() > width {
            match position {
                0 => above = own_lines(cell, ""),
                _ => below = own_lines(cell, INDENT),
            }
            cell = "";
        }
        padded.push(if columns[position].is_numeric {
            format!("{cell:>width$}")
        } else {
            format!("{cell:<width$}")
        });
    }
    let row = padded.join(GUTTER);
    let row = row.trim_end();
    if row.is_empty() { above + &below } else { format!("{above}{row}\n{below}") }
}

/// Only a whole sentence is too long even for a line of its own.
fn own_lines(text: &str, indent: &str) -> String {
    wrap(text, WIDTH - indent.len()).iter().map(|line| format!("{indent}{line}\n")).collect()
}
