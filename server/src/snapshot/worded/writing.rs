//! From a document to its stored form.

use offsetbench_report::render::{Cell, Table};

use super::stored;
use crate::document::{Block, Document, Section};

/// The same page always gives the same bytes.
pub(crate) fn encode(document: &Document, sheet: &Table) -> Vec<u8> {
    let page = stored::Page {
        title: document.title.clone(),
        subtitle: document.subtitle.clone(),
        sections: document.sections.iter().map(section).collect(),
        text: document.to_text(),
        sheet: table(sheet),
    };
    serde_json::to_vec(&page).expect("it holds only text")
}

fn section(section: &Section) -> stored::Section {
    stored::Section {
        id: section.id.clone(),
        heading: section.heading.clone(),
        blocks: section.blocks.iter().map(block).collect(),
    }
}

fn block(block: &Block) -> stored::Block {
    match block {
        Block::Paragraph(text) => stored::Block::Paragraph(text.clone()),
        Block::Note(text) => stored::Block::Note(text.clone()),
        Block::Caption(text) => stored::Block::Caption(text.clone()),
        Block::Warning(text) => stored::Block::Warning(text.clone()),
        Block::Command(text) => stored::Block::Command(text.clone()),
        Block::Table(shown) => stored::Block::Table(table(shown)),
        Block::Folded(title, folded) => {
            stored::Block::Folded { title: title.clone(), table: table(folded) }
        }
        Block::Charts(charts) => stored::Block::Charts(charts.clone()),
        Block::Answer(text) => stored::Block::Answer(text.clone()),
        Block::Grid(grid) => stored::Block::Grid(grid.clone()),
        Block::Thresholds(thresholds) => stored::Block::Thresholds(thresholds.clone()),
        Block::Cohorts(cohorts) => stored::Block::Cohorts(cohorts.clone()),
        Block::Meaning(_) | Block::Verdicts(_) | Block::Facts(_) | Block::Links(_) => {
            unreachable!("only a run's page has these, and a run cannot be frozen")
        }
    }
}

fn table(table: &Table) -> stored::Table {
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
    stored::Table { header: table.header.clone(), rows: rows.collect() }
}

fn cell(cell: &Cell) -> stored::Cell {
    let text = cell.as_str().to_owned();
    if cell.is_number() { stored::Cell::Number(text) } else { stored::Cell::Text(text) }
}
