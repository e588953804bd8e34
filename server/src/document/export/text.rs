//! A document for a mailing list: ASCII, and 72 columns apart from its commands and links.

use offsetbench_report::render::{Table, WIDTH, ascii, sentence, wrap};
use offsetbench_report::{Topic, Verdicts};

use super::mail_table::lay_out;
use crate::document::model::{Block, Document, PageLink};
use crate::document::words::paragraph;

impl Document {
    /// Without the closing lines that say where it comes from.
    pub(crate) fn to_text(&self) -> String {
        self.frozen_text.clone().unwrap_or_else(|| self.mail_body(lay_out))
    }

    /// Makes its text a mail that can be sent as it is, with no title and no headings.
    pub(in crate::document) fn word_as_letter(&mut self, subject: Option<&str>) {
        let subject = subject.map(|subject| format!("Subject: {}\n", ascii(subject)));
        let body = self.blocks().flat_map(|block| block_text(block, lay_out));
        self.frozen_text = Some(Vec::from_iter(subject.into_iter().chain(body)).join("\n"));
    }

    /// `lay_out` turns each table into text.
    pub(crate) fn mail_body(&self, lay_out: fn(&Table) -> String) -> String {
        let title = paragraph(&format!("offsetbench: {}", self.title));
        let mut parts = vec![title + &paragraph(&self.subtitle)];
        for section in &self.sections {
            let is_content = |block: &Block| {
                !matches!(block, Block::Charts(_) | Block::Caption(_) | Block::Note(_))
            };
            if section.blocks.iter().any(is_content) {
                let heading = paragraph(&section.heading);
                let rule = "=".repeat(heading.trim_end().len().min(WIDTH));
                parts.push(format!("{heading}{rule}\n"));
                parts.extend(section.blocks.iter().flat_map(|block| block_text(block, lay_out)));
            }
        }
        parts.join("\n")
    }
}

fn block_text(block: &Block, lay_out: fn(&Table) -> String) -> Vec<String> {
    match block {
        Block::Answer(text) | Block::Paragraph(text) | Block::Note(text) | Block::Warning(text) => {
            vec![paragraph(text)]
        }
        // A command is never wrapped, however long it is, so that it can be pasted.
        Block::Command(lines) => vec![lines.lines().map(|line| format!("  {line}\n")).collect()],
        Block::Table(table) => vec![lay_out(table)],
        Block::Folded(title, table) => vec![paragraph(&format!("{title}:")) + &lay_out(table)],
        Block::Charts(_) | Block::Caption(_) => Vec::new(),
        Block::Grid(grid) => grid.for_mail(),
        Block::Meaning(meaning) => {
            vec![paragraph(&format!("{} {}", meaning.headline, meaning.text))]
        }
        Block::Links(links) => vec![links.iter().map(link_text).collect()],
        Block::Verdicts(verdicts) => vec![verdict_lines(verdicts)],
        Block::Facts(facts) => {
            vec![facts.iter().map(|(label, value)| entry(label, value)).collect()]
        }
    }
}

/// The address is never wrapped.
fn link_text(link: &PageLink) -> String {
    format!("{}{}\n", paragraph(&format!("{}:", link.label)), ascii(&link.url))
}

fn verdict_lines(verdicts: &Verdicts) -> String {
    let line = |&topic: &Topic| {
        let verdict = verdicts.on(topic);
        entry(topic.key(), &format!("{}. {}", verdict.word(), sentence(topic, verdict)))
    };
    Topic::ALL.iter().map(line).collect()
}

/// An item of a list. Sentences are too long for the cells of a table.
fn entry(label: &str, text: &str) -> String {
    const INDENT: &str = "    ";
    let lines = wrap(&ascii(&format!("{label}: {text}")), WIDTH - INDENT.len());
    lines.join(&format!("\n{INDENT}")) + "\n"
}
