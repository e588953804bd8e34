//! Freezes a page of cohorts, for the API and for the Cite button.

use std::fmt;

use axum::http::StatusCode;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::address::View;
use super::app::App;
use super::client::Client;
use super::error::Problem;
use super::pages::{Citable, Frozen};
use super::{surveys, views};
use crate::cohort::{Index, Subject, Survey};
use crate::db::NewSnapshot;
use crate::document::{Document, sheet};

/// A snapshot's page lists this many of its runs. The API lists all.
const LISTED_RUNS: usize = 200;

/// What a reader saw. The Cite button sends it back, so that nothing else is frozen in their name.
pub(super) struct Shown {
    fingerprint: String,
    last_run: Option<Uuid>,
}

pub(super) enum Citation {
    Frozen {
        /// The snapshot's.
        path: String,
        is_new: bool,
    },
    /// What was shown cannot be frozen any more, because a run behind it has gone, for example.
    Changed(Subject),
}

impl Shown {
    /// `document` is made from `survey`.
    pub(super) fn of(survey: &Survey, document: &Document) -> Self {
        let mut hash = Sha256::new().chain_update(document.to_text());
        hash.update(sheet(survey, document).to_csv());
        for chart in document.charts() {
            hash.update(&chart.svg);
            chart.notes.iter().for_each(|note| hash.update(note));
        }
        Self { fingerprint: short_hex(&hash.finalize()), last_run: survey.last_run }
    }

    /// `None` when the form had no such field.
    pub(super) fn parse(field: &str) -> Option<Self> {
        let (fingerprint, last_run) = field.split_once('.').unwrap_or((field, ""));
        let shown = Self { fingerprint: fingerprint.into(), last_run: last_run.parse().ok() };
        (!field.is_empty()).then_some(shown)
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fingerprint)?;
        self.last_run.map_or(Ok(()), |run| write!(f, ".{}", run.simple()))
    }
}

pub(super) fn wrong_path(problem: impl fmt::Display) -> Problem {
    Problem::in_field(StatusCode::UNPROCESSABLE_ENTITY, "path", problem)
}

pub(super) fn today() -> Date {
    Timestamp::now().to_zoned_datetime(TimeZone::UTC).date()
}

/// Without `shown`, it freezes the figures as they are now.
pub(super) async fn freeze(
    app: &App,
    client: &Client,
    page: &str,
    shown: Option<Shown>,
) -> Result<Citation, Problem> {
    let subject = subject_at(app, page).await?;
    client.spend(app, "snapshots").await?;
    // A snapshot is for ever, so it must not miss a run that was hidden a moment ago.
    app.catalog.refresh().await?;
    let subject = surveys::under_current_names(app, subject)
        .await
        .map_err(|problem| wrong_path(problem.detail))?;

    // A snapshot bears today's date, so it may lag only by yesterday's uploads and today's.
    let stale_before = today().saturating_sub(1.day());
    let (cited, last_run) = (subject.clone(), shown.as_ref().and_then(|shown| shown.last_run));
    let live = View::from(cited.clone()).location().to_string();
    let plan = move |index: &Index| {
        let (plan, runs) = cited.plan_citation(index, last_run, stale_before);
        let numbers = runs.iter().filter_map(|&id| index.find(id)).map(|run| run.seq).collect();
        (plan, runs, numbers)
    };
    let (plan, mut runs, run_numbers) = app.catalog.read(plan).await;
    let survey = surveys::with_curves(app, plan).await?;

    let site = app.public_url.clone();
    let finish = move || {
        let document = Document::of_survey(&survey);
        let fingerprint = Shown::of(&survey, &document).fingerprint;
        if shown.is_some_and(|shown| shown.fingerprint != fingerprint) {
            return None;
        }
        let (id, date, run_count) =
            (id_of(&live, &fingerprint, &runs), today().to_string(), runs.len());
        runs.truncate(LISTED_RUNS);
        let frozen =
            Frozen { date: date.clone(), live: live.clone(), id: id.clone(), runs, run_count };
        let (location, sheet) = (View::Snapshot(id.clone()).location(), sheet(&survey, &document));
        let files = Citable::files_of_snapshot(site, location, document, sheet, frozen).pack();
        Some(NewSnapshot { id, path: live, taken_on: date, files, run_numbers })
    };
    let Some(new) = app.compute(finish).await else { return Ok(Citation::Changed(subject)) };
    let is_new = app.db.store_snapshot(&new).await?;
    if app.db.snapshot_files(&new.id).await?.is_err() {
        let detail = "the operator has hidden the snapshot of exactly these figures";
        return Err(Problem::new(StatusCode::CONFLICT, detail));
    }
    Ok(Citation::Frozen { path: View::Snapshot(new.id).location().to_string(), is_new })
}

/// The same page from the same runs always gets the same id.
fn id_of(path: &str, fingerprint: &str, runs: &[Uuid]) -> String {
    let mut hash = Sha256::new().chain_update(format!("{path}\n{fingerprint}\n"));
    runs.iter().for_each(|run| hash.update(run));
    short_hex(&hash.finalize())
}

fn short_hex(hash: &[u8]) -> String {
    hex::encode(&hash[..10])
}

/// `page` is a path, or a whole address on this site.
async fn subject_at(app: &App, page: &str) -> Result<Subject, Problem> {
    let page = page.trim();
    let page = page.strip_prefix(&app.public_url.to_string()).unwrap_or(page);
    let page = page.split('#').next().unwrap_or_default();
    let wanted = views::resolve(page).await.map_err(|problem| wrong_path(problem.detail))?;
    match wanted.view {
        View::Home => Ok(Subject::Matrix),
        View::Cohorts { subject, .. } if subject.runs().is_empty() => Ok(subject),
        View::RefusedComparison(refusal) => Err(wrong_path(refusal.problem.detail)),
        _ => Err(wrong_path(
            "only pages of cohorts can be frozen: a single run stays its owner's to delete",
        )),
    }
}
