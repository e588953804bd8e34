//! A document, its sections and their blocks.

use offsetbench_report::Verdicts;
use offsetbench_report::render::{Meaning, Table};

use super::grid::Grid;
use super::map::RatioMap;
use crate::chart::Chart;

pub(crate) struct Document {
    pub(crate) title: String,
    pub(crate) subtitle: String,
    pub(crate) sections: Vec<Section>,
    pub(in crate::document) mail: Mail,
}

/// How a document is put into text for a mailing list.
pub(in crate::document) enum Mail {
    /// Its title, and each section under its heading.
    Sections,
    /// Its blocks alone, so that it can be sent as it is.
    Letter { subject: Option<String> },
    /// A text of its own, which is shorter than the page.
    Verbatim(String),
}

pub(crate) struct Section {
    /// Its anchor.
    pub(crate) id: String,
    pub(crate) heading: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    /// What the page comes down to.
    Answer(String),
    Paragraph(String),
    /// A paragraph that explains how to read the rest.
    Note(String),
    /// A note on how the page looks, which its text has no use for.
    Caption(String),
    Warning(String),
    Command(String),
    Table(Table),
    /// A table that the page shows only on request.
    Folded(String, Table),
    Charts(Vec<Chart>),
    Grid(Grid),
    Map(RatioMap),
    Meaning(Meaning),
    Verdicts(Box<Verdicts>),
    Facts(Vec<(&'static str, String)>),
    Links(Vec<PageLink>),
}

/// A link to another page of the site.
pub(crate) struct PageLink {
    pub(crate) label: String,
    pub(crate) path: String,
}

impl PageLink {
    pub(in crate::document) fn new(label: &str, path: &str) -> Self {
        Self { label: label.into(), path: path.into() }
    }
}

impl Document {
    pub(crate) fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        let (title, subtitle) = (title.into(), subtitle.into());
        Self { title, subtitle, sections: Vec::new(), mail: Mail::Sections }
    }

    /// Leaves out a section that has nothing but notes to show.
    pub(crate) fn add(&mut self, id: &str, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        let blocks: Vec<_> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        if blocks.iter().any(|block| !matches!(block, Block::Note(_) | Block::Caption(_))) {
            self.sections.push(Section { id: id.into(), heading: heading.into(), blocks });
        }
    }

    pub(in crate::document) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    /// The first one.
    pub(crate) fn grid_mut(&mut self) -> Option<&mut Grid> {
        let mut blocks = self.sections.iter_mut().flat_map(|section| &mut section.blocks);
        blocks.find_map(|block| if let Block::Grid(grid) = block { Some(grid) } else { None })
    }

    pub(crate) fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.blocks().flat_map(|block| match block {
            Block::Charts(charts) => charts.as_slice(),
            _ => &[],
        })
    }

    pub(crate) fn chart(&self, name: &str) -> Option<&Chart> {
        self.charts().find(|chart| chart.name == name)
    }
}

impl Block {
    pub(crate) fn charts(charts: impl IntoIterator<Item = Option<Chart>>) -> Self {
        Self::Charts(charts.into_iter().flatten().collect())
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Table(table) | Self::Folded(_, table) => table.rows.is_empty(),
            Self::Charts(charts) => charts.is_empty(),
            Self::Grid(grid) => grid.rows.is_empty(),
            _ => false,
        }
    }
}
