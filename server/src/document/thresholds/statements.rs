//! The table of CPUs: whether glibc should use `rep movsb` on each, and what each change does there.

use offsetbench_report::ThresholdKind;
use offsetbench_report::glibc::Release;

use super::words::{loss, movement, remedy};
use crate::cohort::{Benefit, Impact, PooledCpu, Proposal, Ruling, Worth};
use crate::document::model::{Grid, GridRow, Span};
use crate::document::words::naming::stepping_link;
use crate::document::words::{Statement, Tone, Wording, family_title};

const REP_MOVSB_COLUMN: &str = "Should glibc use rep movsb here?";
const ONE_PAGE_COLUMN: &str = "Large copies, one page at a time";

impl Wording for Benefit {
    fn word(&self) -> String {
        match self {
            Self::Gains => "gains",
            Self::Same => "no change",
            Self::Loses => "loses",
        }
        .into()
    }

    /// A change that gains marks a fault in today's glibc.
    fn tone(&self) -> Tone {
        match self {
            Self::Gains => Tone::Bad,
            Self::Same => Tone::Good,
            Self::Loses => Tone::Mild,
        }
    }
}

impl Wording for Worth {
    fn word(&self) -> String {
        match self {
            Self::Faster => "faster",
            Self::NeverFaster => "never faster",
        }
        .into()
    }

    fn tone(&self) -> Tone {
        match self {
            Self::Faster => Tone::Good,
            Self::NeverFaster => Tone::Mild,
        }
    }
}

/// It has a column for each threshold that some CPU should move.
pub(super) fn cpu_grid(cpus: &[&PooledCpu], glibc: Release, across_families: bool) -> Grid {
    let is_proposed = |kind: &ThresholdKind| cpus.iter().any(|cpu| cpu.proposal(*kind).is_some());
    let kinds: Vec<_> = ThresholdKind::ALL.into_iter().filter(is_proposed).collect();
    let mut columns = vec![REP_MOVSB_COLUMN.to_owned()];
    columns.extend(glibc.interleaves_pages().then(|| ONE_PAGE_COLUMN.to_owned()));
    columns.extend(kinds.iter().map(|kind| format!("Moving {}", kind.key())));
    let row = |cpu: &&PooledCpu| {
        let mut cells = vec![ruling(cpu)];
        cells.extend(glibc.interleaves_pages().then(|| one_page(cpu)));
        cells.extend(kinds.iter().map(|&kind| match cpu.proposal(kind) {
            Some(proposal) => proposed(proposal, glibc),
            None if cpu.defaults.is_empty() => Statement::absent("default unknown"),
            None => Statement::absent("no better value"),
        }));
        cpu_row(cpu, cells)
    };
    let mut rows: Vec<_> = cpus.iter().map(row).collect();
    if !across_families {
        rows.iter_mut().for_each(|row| row.group = None);
    }
    Grid::new("CPU", columns, rows)
}

/// What CPUs that do not need the patch would lose by it.
pub(super) fn one_page_grid(cpus: &[&PooledCpu]) -> Grid {
    let timed = cpus.iter().filter(|cpu| cpu.one_page.is_some());
    let rows = timed.map(|cpu| cpu_row(cpu, vec![one_page(cpu)]));
    Grid::new("CPU", vec![ONE_PAGE_COLUMN.into()], rows.collect())
}

fn cpu_row(cpu: &PooledCpu, cells: Vec<Statement>) -> GridRow {
    GridRow {
        group: Some(case_link(&cpu.signature.family_slug())),
        slug: cpu.l3.map(|size| format!("L3 {size}")),
        platform: Some(cpu.platform.to_string()),
        networks: cpu.support.networks,
        is_folded: cpu.is_rare,
        cells,
        ..GridRow::new(stepping_link(cpu.signature))
    }
}

fn case_link(family: &str) -> Span {
    Span::Link { text: family_title(family), href: format!("/families/{family}/case") }
}

pub(super) fn ruling(cpu: &PooledCpu) -> Statement {
    let worth = || cpu.rep_movsb_worth.as_ref().map(Statement::of);
    let (answer, evidence) = match cpu.rep_movsb_ruling {
        Ruling::HasWindow => ("no", cpu.rep_movsb_window.as_ref().map(Statement::of)),
        Ruling::NeverFaster => ("no", worth()),
        Ruling::Yes => ("yes", worth()),
        Ruling::TooLittleEvidence => ("not enough evidence", worth()),
    };
    let Some(mut statement) = evidence else { return Statement::absent(answer) };
    statement.headline = format!("{answer}: {}", statement.headline);
    statement.sentence = format!("{answer}: {}", statement.sentence);
    if cpu.rep_movsb_ruling == Ruling::TooLittleEvidence {
        (statement.tone, statement.headline) = (Tone::Unknown, answer.into());
    }
    statement
}

pub(super) fn one_page(cpu: &PooledCpu) -> Statement {
    let Some(impact) = &cpu.one_page else { return Statement::absent("not measured") };
    let mut statement = of_impact(impact, cpu.needs_one_page.then(|| window_start(cpu)));
    if let Some(claim) = cpu.large_window.as_ref().filter(|_| cpu.needs_one_page) {
        let verdict = Statement::of(claim).in_full();
        statement.dissent.push(vec![Span::Text(format!("glibc's own loop: {verdict}"))]);
    }
    statement
}

/// Such as "window from 24 MiB".
fn window_start(cpu: &PooledCpu) -> String {
    let starts = cpu.values_of(ThresholdKind::NonTemporal);
    match starts.iter().map(|(size, _)| size).min() {
        Some(size) => format!("window from {size}"),
        None => "window in the non-temporal loop".into(),
    }
}

pub(super) fn proposed(proposal: &Proposal, glibc: Release) -> Statement {
    let mut statement = of_impact(&proposal.impact, Some(movement(proposal)));
    statement.dissent.push(vec![Span::Text(remedy(proposal, glibc))]);
    statement
}

fn of_impact(impact: &Impact, place: Option<String>) -> Statement {
    let mut statement = Statement::of(&impact.claim);
    statement.extents.extend(place.map(|place| vec![Span::Text(place)]));
    statement.dissent.push(vec![Span::Text(loss(impact))]);
    statement
}
