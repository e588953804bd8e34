//! A citable page as data. Its HTML, its text and its charts all come from one [`Document`], so
//! they cannot disagree.

mod cohorts;
mod csv;
mod curves;
mod run;
mod text;

use offsetbench_report::Verdicts;
use offsetbench_report::render::Table;

pub(super) use self::cohorts::{CohortTable, count_words};
pub(super) use self::csv::counts_csv;
use crate::chart::Chart;

pub(super) struct Document {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) sections: Vec<Section>,
}

pub(super) struct Section {
    /// Its anchor.
    pub(super) id: String,
    pub(super) heading: String,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Paragraph(String),
    /// A paragraph that explains how to read the rest.
    Note(String),
    Warning(String),
    Command(String),
    Table(Table),
    /// A table that the page shows only on request.
    Folded(String, Table),
    Charts(Vec<Chart>),
    Cohorts(CohortTable),
    Verdicts(Box<Verdicts>),
    Facts(Vec<(&'static str, String)>),
}

impl Document {
    /// Leaves out a section that has nothing but notes to show.
    fn add(&mut self, id: &str, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        let blocks: Vec<_> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        if blocks.iter().any(|block| !matches!(block, Block::Note(_))) {
            self.sections.push(Section { id: id.into(), heading: heading.into(), blocks });
        }
    }

    pub(super) fn into_chart(self, name: &str) -> Option<Chart> {
        let blocks = self.sections.into_iter().flat_map(|section| section.blocks);
        let mut charts = blocks
            .flat_map(|block| if let Block::Charts(charts) = block { charts } else { Vec::new() });
        charts.find(|chart| chart.name == name)
    }
}

impl Block {
    fn charts(charts: impl IntoIterator<Item = Option<Chart>>) -> Self {
        Self::Charts(charts.into_iter().flatten().collect())
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Table(table) | Self::Folded(_, table) => table.rows.is_empty(),
            Self::Charts(charts) => charts.is_empty(),
            _ => false,
        }
    }
}

/// "1 machine", "2 machines".
pub(super) fn counted(count: impl std::borrow::Borrow<usize>, noun: &str) -> String {
    let count = *count.borrow();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// An anchor and a chart's name for a suite, whose own name may be anything.
fn suite_slug(suite: &str) -> String {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    format!(
        "suite-{}",
        if suite.bytes().all(plain) { suite.into() } else { format!("_{}", hex::encode(suite)) }
    )
}

/// Where allocators put a large buffer in its page.
const ALLOCATOR_MARKS: &[(i64, &str)] = &[(0x10, "malloc"), (0x30, "CPython"), (0x740, "jemalloc")];
