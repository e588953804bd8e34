//! The JSON of formats 2 and 3: a page's sentences, tables and charts. Format 1 is worded into the
//! same types.

use offsetbench_report::visible;
use serde::Deserialize;

#[derive(Default, Deserialize)]
pub(super) struct Page {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) sections: Vec<Section>,
    /// The page for a mailing list, without its closing links.
    pub(super) text: String,
    /// The CSV, without the columns that say where it comes from.
    pub(super) sheet: Table,
}

#[derive(Deserialize)]
pub(super) struct Section {
    pub(super) id: String,
    pub(super) heading: String,
    pub(super) blocks: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Block {
    Answer(String),
    Paragraph(String),
    #[serde(alias = "caption")]
    Note(String),
    Warning(String),
    Command(String),
    Table(Table),
    Folded {
        title: String,
        table: Table,
    },
    Charts(Vec<Chart>),
    Grid(Grid),
    Cohorts(CohortTable),
    Thresholds(ThresholdTable),
}

#[derive(Clone, Default, Deserialize)]
pub(super) struct Table {
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cell {
    Text(String),
    Number(String),
}

#[derive(Deserialize)]
pub(super) struct Chart {
    pub(super) name: String,
    pub(super) title: String,
    pub(super) svg: String,
    #[serde(default)]
    pub(super) notes: Vec<String>,
}

/// A piece of a sentence.
#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Span {
    Text(String),
    Unbroken(String),
    Link { text: String, href: String },
}

/// The table of verdicts or of thresholds in format 3.
#[derive(Deserialize)]
pub(super) struct Grid {
    pub(super) heading: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<GridRow>,
    pub(super) shows_platforms: bool,
    pub(super) legend: String,
}

#[derive(Deserialize)]
pub(super) struct GridRow {
    pub(super) group: Option<Span>,
    pub(super) name: Span,
    pub(super) slug: Option<String>,
    pub(super) about: Option<String>,
    pub(super) platform: Option<String>,
    pub(super) networks: usize,
    pub(super) cells: Vec<GridCell>,
    pub(super) remarks: Vec<Vec<Span>>,
    pub(super) is_folded: bool,
}

#[derive(Deserialize)]
pub(super) struct GridCell {
    pub(super) tone: String,
    pub(super) headline: String,
    pub(super) count: String,
    pub(super) sentence: String,
    pub(super) extents: Vec<Vec<Span>>,
    pub(super) dissent: Vec<Vec<Span>>,
}

/// The table of verdicts in formats 1 and 2.
#[derive(Deserialize)]
pub(super) struct CohortTable {
    pub(super) heading: String,
    pub(super) columns: Vec<Column>,
    pub(super) groups: Vec<RowGroup>,
    pub(super) legend: String,
}

#[derive(Deserialize)]
pub(super) struct RowGroup {
    pub(super) folded_as: Option<String>,
    pub(super) rows: Vec<CohortRow>,
}

#[derive(Deserialize)]
pub(super) struct Column {
    pub(super) subject: String,
    pub(super) key: String,
}

#[derive(Deserialize)]
pub(super) struct CohortRow {
    pub(super) group: Option<Span>,
    pub(super) name: Span,
    pub(super) detail: Option<String>,
    pub(super) platforms: Vec<PlatformCells>,
    pub(super) remarks: Vec<Vec<Span>>,
}

#[derive(Deserialize)]
pub(super) struct PlatformCells {
    pub(super) platform: String,
    pub(super) cells: Vec<VerdictCell>,
}

#[derive(Deserialize)]
pub(super) struct VerdictCell {
    pub(super) standing: String,
    pub(super) confidence: String,
    pub(super) headline: String,
    pub(super) details: Vec<SmallLine>,
}

#[derive(Deserialize)]
pub(super) struct SmallLine {
    pub(super) spans: Vec<Span>,
    pub(super) hint: Option<String>,
}

/// The table of thresholds in format 2.
#[derive(Deserialize)]
pub(super) struct ThresholdTable {
    pub(super) heading: String,
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<ThresholdLine>,
}

#[derive(Deserialize)]
pub(super) struct ThresholdLine {
    pub(super) name: Span,
    pub(super) details: Vec<Span>,
    pub(super) cells: Vec<VerdictCell>,
    pub(super) steppings: Vec<ThresholdLine>,
}

impl Page {
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sections.iter().flat_map(|section| &section.blocks)
    }

    /// Leaves out empty blocks, and a section that has nothing but notes to show.
    pub(super) fn add(&mut self, id: &str, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        let has_content = |block: &Block| match block {
            Block::Table(table) | Block::Folded { table, .. } => !table.rows.is_empty(),
            Block::Charts(charts) => !charts.is_empty(),
            _ => true,
        };
        let blocks: Vec<_> = blocks.into_iter().filter(has_content).collect();
        if blocks.iter().any(|block| !matches!(block, Block::Note(_))) {
            self.sections.push(Section { id: id.into(), heading: heading.into(), blocks });
        }
    }
}

impl Table {
    pub(super) fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let header = header.iter().map(|&title| title.to_owned()).collect();
        Self { header, rows: rows.into_iter().collect() }
    }

    pub(super) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].is_number())
    }
}

impl Cell {
    pub(super) fn text(text: impl AsRef<str>) -> Self {
        Self::Text(visible(text.as_ref()).into())
    }

    pub(super) fn number(value: Option<impl ToString>) -> Self {
        Self::Number(value.map(|value| value.to_string()).unwrap_or_default())
    }

    pub(super) fn as_str(&self) -> &str {
        let (Self::Text(text) | Self::Number(text)) = self;
        text
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

impl Span {
    pub(super) fn text(&self) -> &str {
        let (Self::Text(text) | Self::Unbroken(text) | Self::Link { text, .. }) = self;
        text
    }
}

impl Grid {
    /// The rows that are shown, and then those that are folded away.
    pub(super) fn parts(&self) -> impl Iterator<Item = &[GridRow]> {
        self.rows.chunk_by(|one, next| one.is_folded == next.is_folded)
    }
}

impl GridRow {
    pub(super) fn full_title(&self) -> String {
        let group = self.group.as_ref().map(|group| format!("{} ", group.text()));
        let slug = self.slug.as_ref().map(|slug| format!(" ({slug})"));
        let platform = self.platform.as_ref().map(|platform| format!(", {platform}"));
        [group, Some(self.name.text().into()), slug, platform].into_iter().flatten().collect()
    }
}

impl GridCell {
    pub(super) fn is_empty(&self) -> bool {
        self.tone == "unknown" && self.count.is_empty()
    }

    /// Its classes in the style sheet.
    pub(super) fn class(&self) -> String {
        let tone = match self.tone.as_str() {
            "bad" => "affected",
            "good" => "not_affected",
            "unknown" => "not_measured",
            other => other,
        };
        if self.headline.contains('?') { format!("{tone} provisional") } else { tone.into() }
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
