//! What a run means, and what to do about it.

use offsetbench_report::analysis::Analysis;
use offsetbench_report::render::{self, Meaning, Outlook};

use super::context::RunContext;
use crate::document::model::{Block, PageLink};

pub(super) fn what_it_means(
    analysis: &Analysis<'_>,
    meaning: &Meaning,
    context: &RunContext<'_>,
) -> Vec<Block> {
    let mut blocks = vec![Block::Meaning(meaning.clone())];
    if let Some(source) = context.source {
        let text =
            format!("Imported from {source}. All runs from one source count as one network.");
        blocks.push(Block::Note(text));
    }
    if let Some(why) = context.exclusion {
        blocks.push(Block::Warning(format!("This run is not counted: {why}.")));
    } else if analysis.report.system.libc.as_ref().is_some_and(|libc| libc.altered()) {
        let text = "This run does not count for its libc build: tunables or a preloaded library \
                    were in force.";
        blocks.push(Block::Warning(text.into()));
    }
    blocks
}

/// Empty when there is nothing to do.
pub(super) fn what_to_do(analysis: &Analysis<'_>, meaning: &Meaning) -> Vec<Block> {
    let mut blocks = Vec::new();
    if meaning.outlook == Outlook::Affected {
        let text = "See whether a program of yours pays for it, and where:";
        blocks.push(Block::Paragraph(text.into()));
        blocks.push(Block::Command("offsetbench check -- COMMAND".into()));
    }
    for advice in render::advice(analysis) {
        blocks.push(Block::Paragraph(advice.text));
        blocks.extend(advice.command.map(Block::Command));
        blocks.extend(advice.evidence.map(Block::Table));
    }
    if !blocks.is_empty() {
        let label = "How to fix it in a service, in a container, or with a newer glibc";
        let link = PageLink::new(label, &render::fix_path(analysis));
        blocks.push(Block::Links(vec![link]));
    }
    blocks
}
