//! A report chooses how long its tables are. A page shows this much of each, and says so.

use offsetbench_report::render::Table;

use crate::document::model::Block;

pub(super) const MOST_ROWS: usize = 64;
const MOST_COLUMNS: usize = 9;

/// Cuts `table` down. Returns a note, unless it was left whole.
pub(super) fn shorten(table: &mut Table) -> Option<Block> {
    if table.rows.len() <= MOST_ROWS && table.header.len() <= MOST_COLUMNS {
        return None;
    }
    table.header.truncate(MOST_COLUMNS);
    table.rows.truncate(MOST_ROWS);
    for row in &mut table.rows {
        row.truncate(MOST_COLUMNS);
    }
    Some(Block::Note(format!(
        "That table is cut to {MOST_ROWS} rows and {MOST_COLUMNS} columns. The report has the rest."
    )))
}

pub(super) fn folded(title: &str, mut table: Table) -> Vec<Block> {
    let note = shorten(&mut table);
    [Block::Folded(title.into(), table)].into_iter().chain(note).collect()
}
