//! From the stored form back to a document.

use offsetbench_report::render::{Cell, Table};

use super::stored::{StoredBlock, StoredCell, StoredPage, StoredTable};
use crate::document::{Block, Document};

/// Gives the page, and the table for its CSV.
pub(in crate::snapshot) fn open(json: &[u8]) -> serde_json::Result<(Document, Table)> {
    let page: StoredPage = serde_json::from_slice(json)?;
    let mut document = Document::new(page.title, page.subtitle);
    for section in page.sections {
        document.add(&section.id, &section.heading, section.blocks.into_iter().map(block));
    }
    document.freeze_text(page.text);
    Ok((document, table(page.sheet)))
}

fn block(block: StoredBlock) -> Block {
    match block {
        StoredBlock::Paragraph(text) => Block::Paragraph(text),
        StoredBlock::Note(text) => Block::Note(text),
        StoredBlock::Caption(text) => Block::Caption(text),
        StoredBlock::Warning(text) => Block::Warning(text),
        StoredBlock::Command(text) => Block::Command(text),
        StoredBlock::Table(shown) => Block::Table(table(shown)),
        StoredBlock::Folded { title, table: folded } => Block::Folded(title, table(folded)),
        StoredBlock::Charts(charts) => Block::Charts(charts),
        StoredBlock::Answer(text) => Block::Answer(text),
        StoredBlock::Grid(grid) => Block::Grid(grid),
        StoredBlock::Thresholds(thresholds) => Block::Thresholds(thresholds),
        StoredBlock::Cohorts(cohorts) => Block::Cohorts(cohorts),
    }
}

fn table(table: StoredTable) -> Table {
    let rows = table.rows.into_iter().map(|row| row.into_iter().map(cell).collect());
    Table::new(&table.header, rows)
}

fn cell(cell: StoredCell) -> Cell {
    match cell {
        StoredCell::Text(text) => Cell::Text(text),
        StoredCell::Number(text) => Cell::Number(text),
    }
}
