//! The tables of snapshots in formats 1 and 2, which must look for ever as they did.

use serde::{Deserialize, Serialize};

use super::span::Span;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CohortTable {
    /// What the cohorts differ by.
    pub(crate) heading: String,
    /// Each stands once under each platform.
    pub(crate) columns: Vec<Column>,
    pub(crate) groups: Vec<RowGroup>,
    pub(crate) legend: String,
    /// The same figures for a mailing list, as finished paragraphs and tables.
    #[serde(skip)]
    pub(crate) mail: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RowGroup {
    /// Set if the page shows these rows only on request.
    pub(crate) folded_as: Option<String>,
    pub(crate) rows: Vec<CohortRow>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Column {
    /// Such as "rep movsb".
    pub(crate) subject: String,
    /// Such as "cpu".
    pub(crate) key: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CohortRow {
    /// The heading that it stands under, such as its family.
    pub(crate) group: Option<Span>,
    pub(crate) name: Span,
    /// A second line, such as its slug.
    pub(crate) detail: Option<String>,
    pub(crate) platforms: Vec<PlatformCells>,
    /// Sentences that the cells must be read with.
    pub(crate) remarks: Vec<Vec<Span>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PlatformCells {
    pub(crate) platform: String,
    /// One for each column, or none where the platform has no machines.
    pub(crate) cells: Vec<VerdictCell>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct VerdictCell {
    /// A class of the style sheet, as is `confidence`.
    pub(crate) standing: String,
    pub(crate) confidence: String,
    /// Such as "affected 19.3x".
    pub(crate) headline: String,
    pub(crate) details: Vec<SmallLine>,
}

/// A small line under a cell's headline.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SmallLine {
    pub(crate) spans: Vec<Span>,
    /// Shown when the pointer rests on it.
    pub(crate) hint: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ThresholdTable {
    /// What the rows are: families or steppings.
    pub(crate) heading: String,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<ThresholdLine>,
    /// The same figures for a mailing list, as finished paragraphs and tables.
    #[serde(skip)]
    pub(crate) mail: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ThresholdLine {
    pub(crate) name: Span,
    /// Small lines under the name.
    pub(crate) details: Vec<Span>,
    /// One for each column.
    pub(crate) cells: Vec<VerdictCell>,
    /// What a family's row opens into.
    pub(crate) steppings: Vec<ThresholdLine>,
}

impl RowGroup {
    /// The heading to put above this row, if it is the first of its group.
    pub(crate) fn heading_above(&self, row: usize) -> Option<&Span> {
        let group = self.rows[row].group.as_ref();
        group.filter(|_| row == 0 || self.rows[row - 1].group.as_ref() != group)
    }
}

impl SmallLine {
    pub(crate) fn of(spans: Vec<Span>) -> Self {
        Self { spans, hint: None }
    }

    pub(crate) fn text(text: String) -> Self {
        Self::of(vec![Span::Text(text)])
    }
}
