//! The table of verdicts, and the table of machines before and after a change.

use super::stored::{
    ChangeV1, CohortV1, CountV1, PLATFORMS, PageV1, QUESTIONS, Question, TallyV1, words,
};
use crate::old_snapshots::page::{
    Block, Cell, CohortRow, CohortTable, Column, Page, PlatformCells, RowGroup, SmallLine, Span,
    Table, VerdictCell, counted,
};

const LEGEND: &str = "“n of m machines” are affected. A verdict takes one vote a network, and is \
                      confirmed once 3 agree.";

pub(super) fn add_counts(document: &mut Page, page: &PageV1) {
    let mut blocks = vec![if page.cohorts.iter().any(CohortV1::is_measured) {
        Block::Cohorts(table(page))
    } else if page.libc_only {
        Block::Paragraph("No affected CPU with ERMS has been measured yet.".into())
    } else {
        Block::Paragraph("Nobody has measured this yet.".into())
    }];
    if page.omitted > 0 {
        let cohorts = counted(page.omitted, "cohort");
        blocks.push(Block::Note(format!("The {cohorts} with the fewest networks are left out.")));
    }
    document.add("verdicts", "Verdicts", blocks);
}

fn table(page: &PageV1) -> CohortTable {
    let column = |&(key, subject): &Question| Column { subject: subject.into(), key: key.into() };
    let rows = page.cohorts.iter().map(|cohort| row(cohort, page.questions()));
    CohortTable {
        heading: page.heading.clone(),
        columns: page.questions().iter().map(column).collect(),
        groups: vec![RowGroup { folded_as: None, rows: rows.collect() }],
        legend: LEGEND.into(),
    }
}

fn row(cohort: &CohortV1, questions: &[Question]) -> CohortRow {
    let platforms = PLATFORMS.map(|platform| {
        let tally = &cohort.tallies[platform];
        let questions = if tally.machines == 0 { &[] } else { questions };
        let cells = questions.iter().map(|&(key, _)| cell(key, &tally.verdicts[key]));
        PlatformCells { platform: words(platform), cells: cells.collect() }
    });
    CohortRow {
        group: cohort.group.as_ref().map(|group| linked(group, cohort.group_link.clone())),
        name: linked(&cohort.name, cohort.link.clone()),
        detail: cohort.detail.clone(),
        platforms: platforms.into(),
        remarks: Vec::new(),
    }
}

fn cell(key: &str, count: &CountV1) -> VerdictCell {
    let mut details = Vec::new();
    if count.machines > 0 {
        let machines = counted(count.machines, "machine");
        details.push(small_line(format!("{} of {machines}", count.affected)));
        details.push(SmallLine {
            hint: None,
            spans: vec![
                Span::Text(format!("{}, ", count.confidence)),
                Span::Unbroken(counted(count.networks, "network")),
            ],
        });
    }
    if count.inconclusive > 0 {
        let lead = if count.machines > 0 { "latest run inconclusive on " } else { "" };
        details.push(small_line(format!("{lead}{}", counted(count.inconclusive, "machine"))));
    }
    if let Some(extent) = &count.extent {
        let kind = if key == "libc" { "sizes" } else { "window" };
        let hint = count.spread.map(|(low, high)| {
            format!("Slowdown {low:.1}x to {high:.1}x, 10th to 90th percentile")
        });
        details.push(SmallLine { hint, ..small_line(format!("{kind} {extent}")) });
    }
    VerdictCell {
        standing: count.status.clone(),
        confidence: count.confidence.clone(),
        headline: headline(count),
        details,
    }
}

fn linked(text: &str, href: Option<String>) -> Span {
    match href {
        Some(href) => Span::Link { text: text.into(), href },
        None => Span::Text(text.into()),
    }
}

fn small_line(text: String) -> SmallLine {
    SmallLine { spans: vec![Span::Text(text)], hint: None }
}

fn headline(count: &CountV1) -> String {
    match count.slowdown {
        Some(slowdown) => format!("{} {slowdown:.1}x", words(&count.status)),
        None => words(&count.status),
    }
}

pub(super) fn add_changes(document: &mut Page, changes: &[ChangeV1]) {
    let mut rows = Vec::new();
    for change in changes {
        let machines = counted(change.before.machines, "machine");
        let measured_on = format!("{machines}, {}", words(&change.platform));
        rows.push(change_row(format!("before: {}", change.from), &measured_on, &change.before));
        rows.push(change_row(format!("after: {}", change.to), "the same", &change.after));
    }
    let mut header = vec!["change", "measured on"];
    header.extend(QUESTIONS.map(|(_, subject)| subject));
    let note = "Only machines that were measured on both sides of a change, so nothing else about \
                the hardware differs.";
    let blocks = [Block::Note(note.into()), Block::Table(Table::new(&header, rows))];
    document.add("paired", "Before and after", blocks);
}

fn change_row(value: String, measured_on: &str, tally: &TallyV1) -> Vec<Cell> {
    let mut row = vec![Cell::text(value), Cell::text(measured_on)];
    for (key, _) in QUESTIONS {
        let count = &tally.verdicts[key];
        row.push(Cell::text(match count.status.as_str() {
            "not_measured" | "inconclusive" => words(&count.status),
            _ => format!("{} ({}/{})", headline(count), count.affected, count.machines),
        }));
    }
    row
}
