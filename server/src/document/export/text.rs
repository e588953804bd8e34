//! A document for a mailing list: ASCII, and 72 columns apart from its commands and links.

use offsetbench_report::render::{WIDTH, ascii, sentence, wrap};
use offsetbench_report::{Topic, Verdicts};

use crate::document::model::{Block, Document, Mail, PageLink};
use crate::document::words::paragraph;

impl Document {
    /// Without the closing lines that say where it comes from. Its links lead to `site`.
    pub(crate) fn to_text(&self, site: &str) -> String {
        match &self.mail {
            Mail::Sections => self.sections_text(site),
            Mail::Letter { subject } => {
                let subject =
                    subject.iter().map(|subject| format!("Subject: {}\n", ascii(subject)));
                let body = self.blocks().flat_map(|block| block_text(block, site));
                Vec::from_iter(subject.chain(body)).join("\n")
            }
            Mail::Verbatim(text) => text.clone(),
        }
    }

    fn sections_text(&self, site: &str) -> String {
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
                parts.extend(section.blocks.iter().flat_map(|block| block_text(block, site)));
            }
        }
        parts.join("\n")
    }
}

fn block_text(block: &Block, site: &str) -> Vec<String> {
    match block {
        Block::Answer(text) | Block::Paragraph(text) | Block::Note(text) | Block::Warning(text) => {
            vec![paragraph(text)]
        }
        // A command is never wrapped, however long it is, so that it can be pasted.
        Block::Command(lines) => vec![lines.lines().map(|line| format!("  {line}\n")).collect()],
        Block::Table(table) => vec![table.to_text()],
        Block::Folded(title, table) => vec![paragraph(&format!("{title}:")) + &table.to_text()],
        Block::Charts(_) | Block::Map(_) | Block::Caption(_) => Vec::new(),
        Block::Grid(grid) => grid.for_mail(),
        Block::Meaning(meaning) => {
            vec![paragraph(&format!("{} {}", meaning.headline, meaning.text))]
        }
        Block::Links(links) => vec![links.iter().map(|link| link_text(link, site)).collect()],
        Block::Verdicts(verdicts) => vec![verdict_lines(verdicts)],
        Block::Facts(facts) => {
            vec![facts.iter().map(|(label, value)| entry(label, value)).collect()]
        }
    }
}

/// The address is never wrapped.
fn link_text(link: &PageLink, site: &str) -> String {
    format!("{}{site}{}\n", paragraph(&format!("{}:", link.label)), link.path)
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
