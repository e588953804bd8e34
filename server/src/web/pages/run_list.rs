//! The runs of a stepping, a page at a time.

use offsetbench_report::Topic;
use offsetbench_report::cpu::{Platform, Signature};
use uuid::Uuid;

use super::pager::Pager;
use crate::cohort::{Index, Run, Split, Subject};
use crate::document::Statement;
use crate::web::error::Problem;
use crate::web::limits::PER_PAGE;

pub(super) struct RunList {
    pub(super) rows: Vec<RunRow>,
    pub(super) total: usize,
    pub(super) pager: Pager,
}

pub(super) struct RunRow {
    pub(super) id: Uuid,
    pub(super) date: String,
    pub(super) counts: bool,
    pub(super) brand: String,
    pub(super) platform: Platform,
    pub(super) microcode: String,
    pub(super) libc: String,
    /// Each with the subject of its column.
    pub(super) verdicts: Vec<(&'static str, Statement)>,
}

impl RunList {
    /// `subject` is the page that the list stands on.
    pub(super) fn new(
        index: &Index,
        subject: &Subject,
        signature: Signature,
        page: usize,
    ) -> Result<Self, Problem> {
        let (runs, total) = index.newest(Some(signature), (page - 1) * PER_PAGE, PER_PAGE);
        let pager = Pager::new(subject, page, total, PER_PAGE, "#runs")?;
        let rows = runs.into_iter().map(|run| RunRow::new(index, run)).collect();
        Ok(Self { rows, total, pager })
    }
}

impl RunRow {
    fn new(index: &Index, run: &Run) -> Self {
        let cell = |&topic: &Topic| {
            let verdict = run.verdict(topic);
            (topic.subject(), Statement::of_run(verdict.outcome, verdict.slowdown))
        };
        Self {
            id: run.id,
            date: run.measured_on.to_string(),
            counts: run.counts,
            brand: index.text(run.brand()).into(),
            platform: run.platform,
            microcode: index.text(run.facet(Split::Microcode)).into(),
            libc: index.text(run.facet(Split::Libc)).into(),
            verdicts: Topic::ALL.iter().map(cell).collect(),
        }
    }
}
