//! A page's finding in a few sentences, for the card that a tracker or a chat shows beside a link.

use crate::document::model::{Block, Document};

impl Document {
    pub(crate) fn preview(&self) -> String {
        let answers = self.blocks().filter_map(|block| match block {
            Block::Answer(text) => Some(text.as_str()),
            _ => None,
        });
        let answers: Vec<_> = answers.collect();
        if !answers.is_empty() {
            return answers.join(" ");
        }
        let finding = self.blocks().find_map(|block| match block {
            Block::Meaning(meaning) => Some(format!("{} {}", meaning.headline, meaning.text)),
            _ => None,
        });
        finding.unwrap_or_else(|| self.subtitle.clone())
    }

    /// Whether it is about cohorts of which some have a fault to cure. A run has advice of its own.
    pub(crate) fn needs_the_fix(&self) -> bool {
        let is_run = self.blocks().any(|block| matches!(block, Block::Meaning(_)));
        let has_fault = |block: &Block| match block {
            Block::Grid(grid) => {
                let mut cells = grid.rows.iter().flat_map(|row| grid.cells(row));
                cells.any(|cell| cell.count.standing().needs_a_cure())
            }
            _ => false,
        };
        let verdicts = self.sections.iter().filter(|section| section.id == "verdicts");
        !is_run && verdicts.flat_map(|section| &section.blocks).any(has_fault)
    }
}
