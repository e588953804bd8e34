//! The page for a mailing list.

use super::stored::{CohortV1, CountV1, PLATFORMS, PageV1, words};
use super::text::{WIDTH, paragraph};
use crate::old_snapshots::page::{Block, Cell, Page, Table};

const LEGEND: &str = "n/m: affected machines, of those with a conclusive run. The verdict takes one \
                      vote a network; \"?\" marks a provisional one, on which too few networks \
                      agree yet. [k]: machines whose latest run was inconclusive.";

pub(super) fn whole(page: &Page, stored: &PageV1) -> String {
    let title = paragraph(&format!("offsetbench: {}", page.title));
    let mut parts = vec![title + &paragraph(&page.subtitle)];
    for section in &page.sections {
        if section.blocks.iter().all(|block| matches!(block, Block::Charts(_) | Block::Note(_))) {
            continue;
        }
        let heading = paragraph(&section.heading);
        let rule = "=".repeat(heading.trim_end().len().min(WIDTH));
        parts.push(format!("{heading}{rule}\n"));
        for block in &section.blocks {
            match block {
                Block::Paragraph(text) | Block::Note(text) => parts.push(paragraph(text)),
                Block::Table(table) => parts.push(table.to_text()),
                Block::Folded { title, table } => {
                    parts.push(paragraph(&format!("{title}:")) + &table.to_text());
                }
                Block::Cohorts(_) => parts.extend(tables(stored)),
                _ => {}
            }
        }
    }
    parts.join("\n")
}

/// For each platform the verdicts, then where the affected ones are slow.
fn tables(page: &PageV1) -> Vec<String> {
    let mut parts = Vec::new();
    for platform in PLATFORMS {
        let verdicts = verdict_table(page, platform);
        if !verdicts.rows.is_empty() {
            parts.push(format!("Affected, {}:\n{}", words(platform), verdicts.to_text()));
        }
        let extents = extent_table(page, platform);
        if !extents.rows.is_empty() {
            let title = format!("Slow distances, or sizes for memcpy, {}", words(platform));
            parts.push(format!("{title}:\n{}", extents.to_text()));
        }
    }
    for cohort in page.cohorts.iter().filter(|cohort| !cohort.is_measured()) {
        parts.push(paragraph(&format!("{}: no machines.", full_name(cohort))));
    }
    parts.push(paragraph(LEGEND));
    parts
}

fn verdict_table(page: &PageV1, platform: &str) -> Table {
    let mut header = vec![page.heading.as_str(), "nets"];
    header.extend(page.questions().iter().map(|&(_, subject)| subject));
    let mut rows = Vec::new();
    for cohort in page.cohorts.iter().filter(|cohort| cohort.tallies[platform].machines > 0) {
        let tally = &cohort.tallies[platform];
        let mut row = vec![Cell::text(full_name(cohort)), Cell::number(Some(tally.networks))];
        for &(key, _) in page.questions() {
            row.push(Cell::text(verdict_cell(&tally.verdicts[key])));
        }
        rows.push(row);
    }
    Table::new(&header, rows)
}

fn extent_table(page: &PageV1, platform: &str) -> Table {
    let mut header = vec![page.heading.as_str()];
    header.extend(page.questions().iter().map(|&(_, subject)| subject));
    let mut rows = Vec::new();
    for cohort in &page.cohorts {
        let tally = &cohort.tallies[platform];
        let questions = page.questions().iter();
        let extents: Vec<_> =
            questions.map(|&(key, _)| tally.verdicts[key].extent.as_deref()).collect();
        if extents.iter().any(Option::is_some) {
            let mut row = vec![Cell::text(full_name(cohort))];
            row.extend(extents.iter().map(|extent| Cell::text(extent.unwrap_or("-"))));
            rows.push(row);
        }
    }
    Table::new(&header, rows)
}

fn full_name(cohort: &CohortV1) -> String {
    let group = cohort.group.as_ref().map(|group| format!("{group} ")).unwrap_or_default();
    let detail = cohort.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
    format!("{group}{}{detail}", cohort.name)
}

fn verdict_cell(count: &CountV1) -> String {
    let unsure = match count.inconclusive {
        0 => String::new(),
        machines => format!(" [{machines}]"),
    };
    let word = match count.status.as_str() {
        "affected" => "YES",
        "not_affected" => "no",
        "mixed" => "mixed",
        "inconclusive" => return format!("inconclusive{unsure}"),
        _ => return "-".into(),
    };
    let doubt = if count.confidence == "provisional" { "?" } else { "" };
    let slowdown = count.slowdown.map(|slowdown| format!(" {slowdown:.1}x")).unwrap_or_default();
    format!("{word}{doubt}{slowdown} {}/{}{unsure}", count.affected, count.machines)
}
