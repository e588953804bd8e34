//! `/cpus/{slug}`: one stepping, and its runs.

use askama::Template;
use axum::response::Response;
use offsetbench_report::Topic;
use offsetbench_report::cpu::Platform;
use uuid::Uuid;

use super::citable::Citable;
use super::links::{Link, Tabs, trail_to_family};
use super::pager::Pager;
use super::surveyed;
use crate::cohort::{Index, Member, Run, Split, Subject};
use crate::document::{Headline, Known, what_is_known};
use crate::lookup::Target;
use crate::products::known_as;
use crate::web::address::parse_signature;
use crate::web::error::Problem;
use crate::web::limits::PER_PAGE;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "stepping.html")]
struct SteppingPage {
    page: Citable,
    recognised: Option<String>,
    /// What people call it.
    known_as: Option<&'static str>,
    /// If nobody has measured it, what is known of its siblings and its family.
    relatives: Vec<Known>,
    runs: Vec<RunRow>,
    run_count: usize,
    pager: Pager,
}

struct RunRow {
    id: Uuid,
    date: String,
    counts: bool,
    brand: String,
    platform: Platform,
    microcode: String,
    libc: String,
    /// Each with the subject of its column.
    verdicts: Vec<(&'static str, Headline)>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Result<Response, Problem> {
    let (signature, by) = (parse_signature(&visit.id)?, visit.parameters.split()?);
    let number = visit.page_number()?;
    let recognised = visit.recognised(&Target::Stepping(signature));
    surveyed::answer(&visit, Subject::Cpu { signature, by }, move |mut page, index| {
        page.trail = trail_to_family(signature);
        page.actions = vec![Link::compare(&Member::Cpu(signature))];
        page.tabs = Some(Tabs::of_splits(&format!("/cpus/{signature}"), "Nothing", by));
        page.feed = Some(signature.family_slug());
        let mut relatives = what_is_known(index, signature);
        relatives.retain(|known| known.whose.is_some());
        let (runs, run_count) = index.newest(Some(signature), (number - 1) * PER_PAGE, PER_PAGE);
        let runs = runs.into_iter().map(|run| RunRow::new(index, run)).collect();
        let pager = Pager::new(&page.location, number, run_count, PER_PAGE, "#runs")?;
        let known_as = known_as(signature);
        Ok(SteppingPage { page, recognised, known_as, relatives, runs, run_count, pager }
            .to_string())
    })
    .await
}

impl RunRow {
    fn new(index: &Index, run: &Run) -> Self {
        let cell = |&topic: &Topic| {
            let verdict = run.verdict(topic);
            (topic.subject(), Headline::of_run(verdict.outcome, verdict.slowdown))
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
