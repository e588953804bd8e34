//! A table that can be scanned. A cell is a mark, a word and a figure; the rest opens beneath its row.

use super::span::Span;
use crate::document::words::{Statement, listed};

#[derive(Clone)]
pub(crate) struct Grid {
    /// What the rows differ by.
    pub(crate) heading: String,
    pub(crate) columns: Vec<String>,
    /// The folded ones come last.
    pub(crate) rows: Vec<GridRow>,
    /// False where all rows have one platform, which the legend then names.
    pub(crate) shows_platforms: bool,
    /// What holds for every row, and what the marks mean.
    pub(crate) legend: String,
}

#[derive(Clone)]
pub(crate) struct GridRow {
    /// The heading that it stands under, such as its family.
    pub(crate) group: Option<Span>,
    pub(crate) name: Span,
    /// What its name is incomplete without, such as its slug. The mail has it too.
    pub(crate) slug: Option<String>,
    /// A second line, for the page alone.
    pub(crate) about: Option<String>,
    /// `None` for a cohort without machines.
    pub(crate) platform: Option<String>,
    pub(crate) networks: usize,
    /// One for each column.
    pub(crate) cells: Vec<Statement>,
    /// Sentences that all of the cells must be read with.
    pub(crate) remarks: Vec<Vec<Span>>,
    /// Whether the page shows it only on request, since one network alone has brought it.
    pub(crate) is_folded: bool,
}

impl Grid {
    pub(crate) fn new(heading: &str, mut columns: Vec<String>, mut rows: Vec<GridRow>) -> Self {
        rows.sort_by_key(|row| row.is_folded);
        let mut empty = Vec::new();
        for column in (0..columns.len()).rev() {
            if rows.iter().all(|row| row.cells[column].is_empty()) {
                empty.insert(0, columns.remove(column));
                rows.iter_mut().for_each(|row| drop(row.cells.remove(column)));
            }
        }
        let mut platforms = rows.iter().filter_map(|row| row.platform.as_ref());
        let shared = platforms.next().filter(|first| platforms.all(|other| other == *first));

        let mut legend =
            Vec::from_iter(shared.map(|platform| format!("All machines: {platform}.")));
        legend.extend((!empty.is_empty()).then(|| format!("Not measured: {}.", listed(&empty))));
        legend.extend(Statement::legend(rows.iter().flat_map(|row| &row.cells)));
        let shows_platforms = shared.is_none();
        Self { heading: heading.into(), columns, rows, shows_platforms, legend: legend.join(" ") }
    }

    /// The rows that are shown, and those that are folded.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &[GridRow]> {
        self.rows.chunk_by(|one, next| one.is_folded == next.is_folded)
    }
}

impl GridRow {
    pub(crate) fn new(name: Span) -> Self {
        Self {
            group: None,
            name,
            slug: None,
            about: None,
            platform: None,
            networks: 0,
            cells: Vec::new(),
            remarks: Vec::new(),
            is_folded: false,
        }
    }

    /// The heading to put above the row at `position`, if it is the first of its group.
    pub(crate) fn heading_above(rows: &[Self], position: usize) -> Option<&Span> {
        let group = rows[position].group.as_ref();
        group.filter(|_| position == 0 || rows[position - 1].group.as_ref() != group)
    }

    /// Its name and its slug.
    pub(in crate::document) fn title(&self) -> String {
        let slug = self.slug.as_ref().map(|slug| format!(" ({slug})")).unwrap_or_default();
        format!("{}{slug}", self.name.text())
    }

    /// The same with its group and its platform.
    pub(crate) fn full_title(&self) -> String {
        let group = self.group.as_ref().map(|group| format!("{} ", group.text()));
        let platform = self.platform.as_ref().map(|platform| format!(", {platform}"));
        format!("{}{}{}", group.unwrap_or_default(), self.title(), platform.unwrap_or_default())
    }
}
