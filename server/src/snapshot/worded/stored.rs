//! The JSON of formats 2 and 3. It is stored for ever: a field may be added with a default, but none may
//! change its meaning or go. Anything else needs a new format.

use serde::{Deserialize, Serialize};

use crate::chart::Chart;
use crate::document::Grid;
use crate::document::released::{CohortTable, ThresholdTable};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPage {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) sections: Vec<StoredSection>,
    /// The page for a mailing list, without its closing link.
    pub(super) text: String,
    /// The CSV, without the columns that say where it comes from.
    pub(super) sheet: StoredTable,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSection {
    pub(super) id: String,
    pub(super) heading: String,
    pub(super) blocks: Vec<StoredBlock>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredBlock {
    Answer(String),
    Paragraph(String),
    Note(String),
    Caption(String),
    Warning(String),
    Command(String),
    Table(StoredTable),
    Folded { title: String, table: StoredTable },
    Charts(Vec<Chart>),
    Grid(Grid),
    Cohorts(CohortTable),
    Thresholds(ThresholdTable),
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredTable {
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<StoredCell>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredCell {
    Text(String),
    Number(String),
}
