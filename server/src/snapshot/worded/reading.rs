//! From the stored form back to a document.

use offsetbench_report::render::{Cell, Table};

use super::stored;
use crate::document::{Block, Document};

/// Gives the page, and the table for its CSV.
pub(in crate::snapshot) fn open(json: &[u8]) -> serde_json::Result<(Document, Table)> {
    let page: stored::Page = serde_json::from_slice(json)?;
    let mut document = Document::new(page.title, page.subtitle);
    for section in page.sections {
        document.add(&section.id, &section.heading, section.blocks.into_iter().map(block));
    }
    document.freeze_text(page.text);
    Ok((document, table(page.sheet)))
}

fn block(block: stored::Block) -> Block {
    match block {
        stored::Block::Paragraph(text) => Block::Paragraph(text),
        stored::Block::Note(text) => Block::Note(text),
        stored::Block::Caption(text) => Block::Caption(text),
        stored::Block::Warning(text) => Block::Warning(text),
        stored::Block::Command(text) => Block::Command(text),
        stored::Block::Table(shown) => Block::Table(table(shown)),
        stored::Block::Folded { title, table: folded } => Block::Folded(title, table(folded)),
        stored::Block::Charts(charts) => Block::Charts(charts),
        stored::Block::Answer(text) => Block::Answer(text),
        stored::Block::Grid(grid) => Block::Grid(grid),
        stored::Block::Thresholds(thresholds) => Block::Thresholds(thresholds),
        stored::Block::Cohorts(cohorts) => Block::Cohorts(cohorts),
    }
}

fn table(table: stored::Table) -> Table {
    let rows = table.rows.into_iter().map(|row| row.into_iter().map(cell).collect());
    Table::new(&table.header, rows)
}

fn cell(cell: stored::Cell) -> Cell {
    match cell {
        stored::Cell::Text(text) => Cell::Text(text),
        stored::Cell::Number(text) => Cell::Number(text),
    }
}
