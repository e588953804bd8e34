//! The table of verdicts. Its rows hold counts, which become words only when they are printed.

use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;

use crate::cohort::{CONFIRMING_NETWORKS, Coverage, Identity, PlatformCounts, SHOWN_NOVELTIES};
use crate::document::words::naming::{Name, stepping_links};
use crate::document::words::{Span, Statement, counted, listed};

pub(crate) struct Grid {
    /// What the rows differ by.
    pub(crate) heading: &'static str,
    /// The verdicts that some row has measured.
    pub(crate) columns: Vec<Topic>,
    unmeasured: Vec<Topic>,
    /// The folded ones come last.
    pub(crate) rows: Vec<GridRow>,
    /// Set where all rows have the same, which the legend then names.
    pub(crate) platform: Option<Platform>,
    /// How many cohorts are only in the CSV.
    pub(crate) omitted: usize,
}

/// One cohort on one platform.
pub(crate) struct GridRow {
    pub(crate) name: Name,
    /// What people call it. The mail has no room for this.
    pub(crate) about: Option<&'static str>,
    pub(crate) cohort: Identity,
    /// `None` for a cohort without machines.
    pub(crate) counts: Option<PlatformCounts>,
    /// Whether the page shows it only on request, since one network alone has brought it.
    pub(crate) is_folded: bool,
}

impl Grid {
    pub(crate) fn new(heading: &'static str, topics: Vec<Topic>, mut rows: Vec<GridRow>) -> Self {
        rows.sort_by_key(|row| row.is_folded);
        let counts = || rows.iter().filter_map(|row| row.counts.as_ref());
        let is_measured = |&topic: &Topic| counts().any(|own| !own.count(topic).is_empty());
        let (columns, unmeasured) = topics.into_iter().partition(is_measured);
        let mut platforms = counts().map(|counts| counts.platform);
        let platform = platforms.next().filter(|&first| platforms.all(|other| other == first));
        Self { heading, columns, unmeasured, rows, platform, omitted: 0 }
    }

    /// The rows that are shown, and those that are folded.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &[GridRow]> {
        self.rows.chunk_by(|one, next| one.is_folded == next.is_folded)
    }

    /// None for a row without machines.
    pub(crate) fn cells<'a>(&self, row: &'a GridRow) -> Vec<Statement<'a>> {
        self.columns.iter().filter_map(|&topic| row.cell(topic)).collect()
    }

    /// What holds for every row, and what its words mean.
    pub(crate) fn legend(&self) -> String {
        let mut sentences = vec![format!(
            "A network is roughly one home, office or data centre, and has one vote. A result is \
             confirmed once {CONFIRMING_NETWORKS} networks agree."
        )];
        sentences
            .extend(self.platform.map(|platform| format!("All machines here are {platform}.")));
        if !self.unmeasured.is_empty() {
            let names = self.unmeasured.iter().map(|topic| topic.subject().to_owned());
            sentences.push(format!("Not measured: {}.", listed(&Vec::from_iter(names))));
        }
        if self.omitted > 0 {
            sentences.push(format!(
                "Rows with the fewest networks are only in the CSV ({}): one network alone can add \
                 at most {SHOWN_NOVELTIES} to this table.",
                self.omitted
            ));
        }
        sentences.join(" ")
    }
}

impl GridRow {
    pub(crate) fn cell(&self, topic: Topic) -> Option<Statement<'_>> {
        Some(Statement::of_count(self.counts.as_ref()?.count(topic), topic, &self.cohort))
    }

    /// The heading to put above the row at `position`, if it is the first of its group.
    pub(crate) fn heading_above(rows: &[Self], position: usize) -> Option<&Span> {
        let group = rows[position].name.group.as_ref();
        group.filter(|_| position == 0 || rows[position - 1].name.group.as_ref() != group)
    }

    /// What its name is incomplete without, such as its slug. A family's figures rest on some of
    /// its parts, and its name must not claim more.
    pub(crate) fn detail(&self) -> Option<String> {
        let parts = self.coverage().map(|Coverage { measured, missing }| {
            format!("{} of {}", measured.len(), counted(measured.len() + missing.len(), "part"))
        });
        parts.or(self.name.detail.clone())
    }

    /// Its name and its detail.
    pub(in crate::document) fn title(&self) -> String {
        let detail = self.detail().map(|detail| format!(" ({detail})")).unwrap_or_default();
        format!("{}{detail}", self.name.name.text())
    }

    /// The same with its group and its platform.
    pub(crate) fn full_title(&self) -> String {
        let group = self.name.group.as_ref().map(|group| format!("{} ", group.text()));
        let platform = self.counts.as_ref().map(|counts| format!(", {}", counts.platform));
        format!("{}{}{}", group.unwrap_or_default(), self.title(), platform.unwrap_or_default())
    }

    /// A sentence that all of its cells must be read with.
    pub(crate) fn remark(&self) -> Option<Vec<Span>> {
        if self.counts.as_ref()?.platform == Platform::Emulated {
            let warning = "It ran under an emulator, whose timings say nothing of a CPU.";
            return Some(vec![Span::Text(warning.into())]);
        }
        let Coverage { measured, missing } =
            self.coverage().filter(|own| !own.measured.is_empty())?;
        let missing: Vec<_> = missing.iter().map(|part| part.name.clone()).collect();
        let ending = match missing.as_slice() {
            [] => ".".into(),
            missing => format!(" only. Not measured: {}.", listed(missing)),
        };
        let (opening, ending) = (vec![Span::Text("Covers ".into())], vec![Span::Text(ending)]);
        Some([opening, stepping_links(measured), ending].concat())
    }

    fn coverage(&self) -> Option<&Coverage> {
        self.counts.as_ref()?.coverage.as_ref()
    }
}
