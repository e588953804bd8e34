//! What the pages of cohorts share. Their figures come from a survey, and their addresses may name a
//! family by the number that it had before it got its name.

use askama::Template;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::citable::{self, Citable, Figures};
use crate::cohort::{Index, Plan, Subject, Succession};
use crate::document::{Document, family_title, sheet};
use crate::web::address::{Format, Location, no_such_trial};
use crate::web::app::App;
use crate::web::error::{OwnErrorPage, Problem};
use crate::web::surveys::with_curves;
use crate::web::visit::Visit;

/// The answer to a number that several families share, such as `intel-06`.
#[derive(Template)]
#[template(path = "candidates.html")]
struct Candidates<'a> {
    title: String,
    slugs: &'a [String],
}

/// Answers with the page about `subject`. See [`citable::answer`] for `html`.
pub(super) async fn answer(
    visit: &Visit,
    subject: Subject,
    html: impl FnOnce(Citable, &Index) -> Result<String, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    match succession(&visit.app, &subject).await {
        None => {
            let location = Location::of(&subject);
            citable::answer(visit, &location, async |app| figures(&app, subject).await, html).await
        }
        Some(Succession::Renamed(renamed)) => {
            Ok(Redirect::temporary(&Location::of(&renamed).in_format(&visit.format))
                .into_response())
        }
        Some(Succession::Ambiguous { slug, candidates }) => {
            if !matches!((subject, &visit.format), (Subject::Family { .. }, Format::Html)) {
                return Err(ambiguous(&slug, &candidates));
            }
            let page = Candidates { title: family_title(&slug), slugs: &candidates }.to_string();
            Ok((StatusCode::NOT_FOUND, Extension(OwnErrorPage), Html(page)).into_response())
        }
    }
}

pub(super) async fn figures(app: &App, subject: Subject) -> Result<Figures, Problem> {
    let plan =
        move |index: &Index| match subject.runs().iter().find(|&&id| index.find(id).is_none()) {
            Some(&missing) => Err(missing),
            None => Ok((subject.plan(index), index.last_upload())),
        };
    match app.catalog.read(plan).await {
        Ok((plan, last_upload)) => finish(app, plan, last_upload).await,
        Err(missing) => Err(Problem::absent("run", app.db.why_absent(missing).await?)),
    }
}

pub(super) async fn finish(app: &App, plan: Plan, last_upload: i64) -> Result<Figures, Problem> {
    let survey = with_curves(app, plan).await?;
    if matches!(survey.subject, Subject::Trial(_)) && survey.trial.is_none() {
        return Err(no_such_trial());
    }
    let word = move || {
        let document = Document::of_survey(&survey);
        let sheet = sheet(&survey, &document);
        Figures::new(Location::of(&survey.subject), document, sheet, last_upload)
    };
    Ok(app.compute(word).await)
}

pub(super) async fn under_current_names(app: &App, subject: Subject) -> Result<Subject, Problem> {
    match succession(app, &subject).await {
        None => Ok(subject),
        Some(Succession::Renamed(renamed)) => Ok(renamed),
        Some(Succession::Ambiguous { slug, candidates }) => Err(ambiguous(&slug, &candidates)),
    }
}

/// `None` for a page whose families are all called what its address calls them.
async fn succession(app: &App, subject: &Subject) -> Option<Succession> {
    if !subject.may_be_renamed() {
        return None;
    }
    app.catalog.sync().await.ok()?;
    let subject = subject.clone();
    app.catalog.read(move |index| subject.succession(index)).await
}

fn ambiguous(slug: &str, candidates: &[String]) -> Problem {
    Problem::not_found(format!("{slug} stands for several families: {}", candidates.join(", ")))
}
