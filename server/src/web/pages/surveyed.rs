//! What the pages of cohorts share. Their figures come from a survey, and their addresses may name a
//! family by the number that it had before it got its name.

use std::collections::HashMap;

use axum::response::{IntoResponse, Redirect, Response};
use futures_util::FutureExt;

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
    html: impl FnOnce(Citable, &Index) -> Result<String, Problem> + Send,
) -> Result<Response, Problem> {
    let Visit { app, format, .. } = visit;
    if let Some(renamed) = renamed(app, &subject).await? {
        return Ok(Redirect::temporary(&Location::of(&renamed).in_format(format)).into_response());
    }
    let rendering = async {
        let (page, sheet) = figures(app, &subject).await?.into_page(app);
        if *format != Format::Html {
            return app.compute(|| page.download(format, || page.csv(sheet))).await;
        }
        app.catalog.read(|index| Ok(Rendered::new(HTML, html(page, index)?))).await
    };
    visit.answer(&Location::of(&subject), rendering.boxed()).await
}

pub(super) async fn figures(app: &App, subject: &Subject) -> Result<Figures, Problem> {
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
    if matches!(plan.survey.subject, Subject::Trial(_)) && plan.survey.trial.is_none() {
        return Err(no_such_trial());
    }
    with_curves(app, plan, |survey| {
        let document = Document::of_survey(survey);
        let sheet = sheet(survey, &document);
        Figures::new(Location::of(&survey.subject), document, sheet, last_upload)
    })
    .await
}

/// Completes a survey with its curves, which come from the database, and hands it to `word`.
pub(super) async fn with_curves<T>(
    app: &App,
    plan: Plan,
    word: impl FnOnce(&Survey) -> T,
) -> Result<T, Problem> {
    let sample = plan.sampled_runs();
    let digests = if sample.is_empty() { HashMap::new() } else { app.db.digests(&sample).await? };
    let finish = move || {
        let (survey, unreadable) = plan.finish(&digests);
        unreadable.into_iter().for_each(|run| app.db.note_damaged(run));
        word(&survey)
    };
    Ok(app.compute(finish).await)
}

/// `None` for a page whose families are all called what its address calls them.
pub(super) async fn renamed(app: &App, subject: &Subject) -> Result<Option<Subject>, Problem> {
    if !subject.may_be_renamed() {
        return Ok(None);
    }
    app.catalog.sync().await?;
    match app.catalog.read(move |index| subject.succession(index)).await {
        None => Ok(None),
        Some(Succession::Renamed(renamed)) => Ok(Some(renamed)),
        Some(Succession::Ambiguous { slug, candidates }) => {
            let families = candidates.join(", ");
            Err(Problem::not_found(format!("{slug} stands for several families: {families}")))
        }
    }
}
