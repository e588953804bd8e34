//! From a document to its stored form.

use offsetbench_report::render::{Cell, Table};

use super::stored::{StoredBlock, StoredCell, StoredPage, StoredSection, StoredTable};
use crate::document::{Block, Document, Section};

/// The same page always gives the same bytes.
pub(crate) fn encode(document: &Document, sheet: &Table) -> Vec<u8> {
    let page = StoredPage {
        title: document.title.clone(),
        subtitle: document.subtitle.clone(),
        sections: document.sections.iter().map(section).collect(),
        text: document.to_text(),
        sheet: table(sheet),
    };
    serde_json::to_vec(&page).expect("it holds only text")
}

fn section(section: &Section) -> StoredSection {
    StoredSection {
        id: section.id.clone(),
        heading: section.heading.clone(),
        blocks: section.blocks.iter().map(block).collect(),
    }
}

fn block(block: &Block) -> StoredBlock {
    match block {
        Block::Paragraph(text) => StoredBlock::Paragraph(text.clone()),
        Block::Note(text) => StoredBlock::Note(text.clone()),
        Block::Caption(text) => StoredBlock::Caption(text.clone()),
        Block::Warning(text) => StoredBlock::Warning(text.clone()),
        Block::Command(text) => StoredBlock::Command(text.clone()),
        Block::Table(shown) => StoredBlock::Table(table(shown)),
        Block::Folded(title, folded) => {
            StoredBlock::Folded { title: title.clone(), table: table(folded) }
        }
        Block::Charts(charts) => StoredBlock::Charts(charts.clone()),
        Block::Answer(text) => StoredBlock::Answer(text.clone()),
        Block::Grid(grid) => StoredBlock::Grid(grid.clone()),
        Block::Thresholds(thresholds) => StoredBlock::Thresholds(thresholds.clone()),
        Block::Cohorts(cohorts) => StoredBlock::Cohorts(cohorts.clone()),
        Block::Meaning(_) | Block::Verdicts(_) | Block::Facts(_) | Block::Links(_) => {
            unreachable!("only a run's page has these, and a run cannot be frozen")
        }
    }
}

fn table(table: &Table) -> StoredTable {
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
    StoredTable { header: table.header.clone(), rows: rows.collect() }
}

fn cell(cell: &Cell) -> StoredCell {
    let text = cell.as_str().to_owned();
    if cell.is_number() { StoredCell::Number(text) } else { StoredCell::Text(text) }
}
