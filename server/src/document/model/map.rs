//! A table of a trial's cases, with a row for each size and a column for each use and distance.

use offsetbench_report::{Distance, Size};

pub(crate) struct RatioMap {
    pub(crate) title: String,
    /// Whether the page shows it without being asked.
    pub(crate) is_open: bool,
    pub(crate) distances: &'static [Distance],
    /// Each has a cell for every distance under the first use, then under the second, and so on.
    pub(crate) rows: Vec<(Size, Vec<MapCell>)>,
}

/// It is empty for a case that was not timed.
#[derive(Default)]
pub(crate) struct MapCell {
    pub(crate) text: String,
    /// Its classes in the style sheet.
    pub(crate) class: &'static str,
    /// Shown when the pointer rests on it.
    pub(crate) hint: String,
}
