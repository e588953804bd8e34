//! Frozen pages. A snapshot is cited in archives that cannot be edited, so it must say for ever
//! what it said on its first day. Every format that was ever written stays readable.

mod format_1;
mod worded;

use offsetbench_report::render::Table;

use crate::document::{Document, Provenance};

/// The format in which new snapshots are written.
pub(crate) const VERSION: i32 = 3;

pub(crate) use self::worded::encode;

/// A snapshot, ready to be shown.
pub(crate) struct Opened {
    pub(crate) document: Document,
    pub(crate) sheet: Sheet,
}

pub(crate) enum Sheet {
    /// Format 1 had no columns for its source, and its CSV keeps every byte.
    Csv(String),
    Table(Table),
}

impl Sheet {
    pub(crate) fn into_csv(self, source: &Provenance) -> String {
        match self {
            Self::Csv(csv) => csv,
            Self::Table(table) => source.csv_of(table),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("a newer server made this snapshot, and this one is not upgraded yet")]
    TooNew,
    #[error("a stored snapshot is unreadable: {0}")]
    Unreadable(#[from] serde_json::Error),
}

pub(crate) fn open(version: i32, json: &[u8]) -> Result<Opened, OpenError> {
    match version {
        1 => {
            let (document, csv) = format_1::open(json)?;
            Ok(Opened { document, sheet: Sheet::Csv(csv) })
        }
        2 | 3 => {
            let (document, table) = worded::open(json)?;
            Ok(Opened { document, sheet: Sheet::Table(table) })
        }
        _ => Err(OpenError::TooNew),
    }
}
