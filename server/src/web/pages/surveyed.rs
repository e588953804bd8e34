//! What the pages of cohorts share. Their figures come from a survey, and their addresses may name a
//! family by the number that it had before it got its name.

use std::sync::Arc;

use axum::response::{IntoResponse, Redirect, Response};

use super::citable::{Citable, Figures};
use crate::cohort::{Index, Plan, Subject, Succession, Survey};
use crate::document::{Document, sheet};
use crate::web::address::{Format, Location, no_such_trial};
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

/// Answers with the page about `subject`, in the format that was asked for. `html` gets the page
/// with its Cite button, and adds whatever else belongs on it.
pub(super) async fn answer(
    visit: &Visit,
    subject: Subject,
    html: impl FnOnce(Citable, &Index) -> Result<String, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    let format = visit.format.clone();
    if let Some(renamed) = renamed(&visit.app, &subject).await? {
        return Ok(Redirect::temporary(&Location::of(&renamed).in_format(&format)).into_response());
    }
    let location = Location::of(&subject);
    let render = |app: Arc<App>| async move {
        let (page, sheet) = figures(&app, subject).await?.into_page(&app);
        if format != Format::Html {
            return app.compute(move || page.download(&format, || page.csv(sheet))).await;
        }
        let html = app.catalog.read(|index| html(page, index)).await?;
        Ok(app.compute(|| Rendered::new(HTML, html)).await)
    };
    visit.answer(&location, render).await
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

/// Completes a survey. Its counts come from the index, and its curves from the database.
pub(super) async fn with_curves(app: &App, plan: Plan) -> Result<Survey, Problem> {
    let sample = plan.sampled_runs();
    if sample.is_empty() {
        return Ok(plan.survey);
    }
    let digests = app.db.digests(&sample).await?;
    let (survey, unreadable) = app.compute(move || plan.finish(&digests)).await;
    for digest in &unreadable {
        tracing::warn!(run = %digest.run, cause = %digest.cause, "a digest is unreadable");
        app.db.mark_stale(&[digest.run]).await?;
    }
    Ok(survey)
}

/// `None` for a page whose families are all called what its address calls them.
pub(super) async fn renamed(app: &App, subject: &Subject) -> Result<Option<Subject>, Problem> {
    if !subject.may_be_renamed() {
        return Ok(None);
    }
    app.catalog.sync().await?;
    let subject = subject.clone();
    match app.catalog.read(move |index| subject.succession(index)).await {
        None => Ok(None),
        Some(Succession::Renamed(renamed)) => Ok(Some(renamed)),
        Some(Succession::Ambiguous { slug, candidates }) => {
            let families = candidates.join(", ");
            Err(Problem::not_found(format!("{slug} stands for several families: {families}")))
        }
    }
}
