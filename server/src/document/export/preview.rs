//! A page's finding in a few sentences, for the card that a tracker or a chat shows beside a link.
//! It is read off the finished document, so a snapshot's card says what the snapshot says.

use crate::document::model::released::{CohortRow, CohortTable};
use crate::document::model::{Block, Document};
use crate::document::words::Tone;

/// A card has room for no more.
const MOST_ROWS: usize = 3;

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
            Block::Cohorts(table) => table.preview(),
            _ => None,
        });
        finding.unwrap_or_else(|| self.subtitle.clone())
    }

    /// Whether it is about cohorts of which some have a fault to cure. A run has advice of its own.
    pub(crate) fn needs_the_fix(&self) -> bool {
        let is_run = self.blocks().any(|block| matches!(block, Block::Meaning(_)));
        let has_fault = |block: &Block| match block {
            Block::Grid(grid) => {
                let mut cells = grid.rows.iter().flat_map(|row| &row.cells);
                cells.any(|cell| matches!(cell.tone, Tone::Bad | Tone::Mixed))
            }
            Block::Cohorts(table) => {
                let mut cells =
                    table.rows().flat_map(|row| &row.platforms).flat_map(|on| &on.cells);
                cells.any(|cell| cell.standing == "affected" || cell.standing == "mixed")
            }
            _ => false,
        };
        let verdicts = self.sections.iter().filter(|section| section.id == "verdicts");
        !is_run && verdicts.flat_map(|section| &section.blocks).any(has_fault)
    }
}

impl CohortTable {
    /// The first verdict of the first rows, with a count of the rest.
    fn preview(&self) -> Option<String> {
        let subject = &self.columns.first()?.subject;
        let rows: Vec<_> = self.rows().filter_map(row_preview).collect();
        let more = match rows.len().saturating_sub(MOST_ROWS) {
            0 => String::new(),
            count => format!(" And {count} more."),
        };
        let shown = rows.get(..MOST_ROWS).unwrap_or(&rows);
        (!shown.is_empty()).then(|| format!("{subject} on {}.{more}", shown.join(". ")))
    }

    fn rows(&self) -> impl Iterator<Item = &CohortRow> {
        self.groups.iter().filter(|group| group.folded_as.is_none()).flat_map(|group| &group.rows)
    }
}

/// "Vermeer B0: affected 19.3x (bare metal, provisional)".
fn row_preview(row: &CohortRow) -> Option<String> {
    let mut findings = Vec::new();
    for on_platform in &row.platforms {
        let Some(cell) = on_platform.cells.first() else { continue };
        let is_provisional = cell.confidence == "provisional";
        let provisional = if is_provisional { ", provisional" } else { "" };
        findings.push(format!(
            "{} ({}{provisional})",
            cell.headline,
            on_platform.platform.to_lowercase()
        ));
    }
    (!findings.is_empty()).then(|| format!("{}: {}", row.name.text(), findings.join(", ")))
}
