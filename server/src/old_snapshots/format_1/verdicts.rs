//! The table of verdicts, and the table of machines before and after a change.

use super::stored::{
    ChangeV1, CohortV1, CountV1, PageV1, PlatformV1, QuestionV1, StatusV1, TallyV1,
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
    let column = |question: &QuestionV1| Column {
        subject: question.subject().into(),
        key: question.key().into(),
    };
    let rows = page.cohorts.iter().map(|cohort| row(cohort, page.questions()));
    CohortTable {
        heading: page.heading.clone(),
        columns: page.questions().iter().map(column).collect(),
        groups: vec![RowGroup { folded_as: None, rows: rows.collect() }],
        legend: LEGEND.into(),
    }
}

fn row(cohort: &CohortV1, questions: &[QuestionV1]) -> CohortRow {
    let platforms = PlatformV1::ALL.map(|platform| {
        let tally = cohort.on(platform);
        let questions = if tally.machines == 0 { &[] } else { questions };
        let cells = questions.iter().map(|&question| cell(question, tally.count(question)));
        PlatformCells { platform: platform.words(), cells: cells.collect() }
    });
    CohortRow {
        group: cohort.group.as_ref().map(|group| linked(group, cohort.group_link.clone())),
        name: linked(&cohort.name, cohort.link.clone()),
        detail: cohort.detail.clone(),
        platforms: platforms.into(),
        remarks: Vec::new(),
    }
}

fn cell(question: QuestionV1, count: &CountV1) -> VerdictCell {
    let mut details = Vec::new();
    if count.machines > 0 {
        let machines = counted(count.machines, "machine");
        details.push(small_line(format!("{} of {machines}", count.affected)));
        details.push(SmallLine {
            hint: None,
            spans: vec![
                Span::Text(format!("{}, ", count.confidence.key())),
                Span::Unbroken(counted(count.networks, "network")),
            ],
        });
    }
    if count.inconclusive > 0 {
        let lead = if count.machines > 0 { "latest run inconclusive on " } else { "" };
        details.push(small_line(format!("{lead}{}", counted(count.inconclusive, "machine"))));
    }
    if let Some(extent) = &count.extent {
        let kind = if question == QuestionV1::Libc { "sizes" } else { "window" };
        let hint = count.spread.map(|(low, high)| {
            format!("Slowdown {low:.1}x to {high:.1}x, 10th to 90th percentile")
        });
        details.push(SmallLine { hint, ..small_line(format!("{kind} {extent}")) });
    }
    VerdictCell {
        standing: count.status.key().into(),
        confidence: count.confidence.key().into(),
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
        Some(slowdown) => format!("{} {slowdown:.1}x", count.status.words()),
        None => count.status.words(),
    }
}

pub(super) fn add_changes(document: &mut Page, changes: &[ChangeV1]) {
    let mut rows = Vec::new();
    for change in changes {
        let machines = counted(change.before.machines, "machine");
        let measured_on = format!("{machines}, {}", change.platform.words());
        rows.push(change_row(format!("before: {}", change.from), &measured_on, &change.before));
        rows.push(change_row(format!("after: {}", change.to), "the same", &change.after));
    }
    let mut header = vec!["change", "measured on"];
    header.extend(QuestionV1::ALL.map(QuestionV1::subject));
    let note = "Only machines that were measured on both sides of a change, so nothing else about \
                the hardware differs.";
    let blocks = [Block::Note(note.into()), Block::Table(Table::new(&header, rows))];
    document.add("paired", "Before and after", blocks);
}

fn change_row(value: String, measured_on: &str, tally: &TallyV1) -> Vec<Cell> {
    let mut row = vec![Cell::text(value), Cell::text(measured_on)];
    for question in QuestionV1::ALL {
        let count = tally.count(question);
        row.push(Cell::text(match count.status {
            StatusV1::NotMeasured | StatusV1::Inconclusive => count.status.words(),
            StatusV1::Affected | StatusV1::NotAffected | StatusV1::Mixed => {
                format!("{} ({}/{})", headline(count), count.affected, count.machines)
            }
        }));
    }
    row
}
