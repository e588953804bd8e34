//! Draws the pages that depend on the data, in every format.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::{candidates, cohorts, compare, home, run, snapshot};
use crate::cohort::{Subject, Succession};
use crate::web::address::{Format, RefusedComparison, View};
use crate::web::app::{App, Shared};
use crate::web::error::Problem;
use crate::web::rendered::{Lifetime, Rendered};
use crate::web::surveys;
use crate::web::views::Wanted;

/// A layer around the routes of [`crate::web::views`], which say what is wanted.
pub(in crate::web) async fn draw(
    State(app): Shared,
    mut request: Request,
    routes: Next,
) -> Result<Response, Problem> {
    let headers = std::mem::take(request.headers_mut());
    // Most requests name a page by its canonical address, which is its key.
    if request.method() == Method::GET
        && let Some(address) = request.uri().path_and_query()
        && let Some(page) = app.current_page(address.as_str()).await
    {
        return Ok(page.respond(&headers, lifetime(address.as_str())));
    }
    let mut routed = routes.run(request).await;
    let Some(Wanted { view, format }) = routed.extensions_mut().remove() else {
        return Ok(routed);
    };
    match answer(&app, view.clone(), format.clone(), &headers).await {
        Err(problem) if format == Format::Html && problem.status < 500 => match view {
            View::Cohorts { subject: Subject::Compare(chosen), .. } => {
                compare::refuse(&app, RefusedComparison { chosen, typed: Vec::new(), problem })
                    .await
            }
            View::RefusedComparison(refusal) => compare::refuse(&app, *refusal).await,
            _ => Err(problem),
        },
        outcome => outcome,
    }
}

async fn answer(
    app: &Arc<App>,
    view: View,
    format: Format,
    headers: &HeaderMap,
) -> Result<Response, Problem> {
    match &view {
        // Before the cache, in which it has no key of its own.
        View::RefusedComparison(refusal) => return Err(refusal.problem.clone()),
        View::Cohorts { subject, .. } => {
            if let Some(succession) = surveys::succession(app, subject).await {
                return lead_on(subject, succession, &format);
            }
        }
        _ => {}
    }
    let mut key = view.location().in_format(&format);
    if matches!(view, View::Home) {
        key += app.installer.obstacle().unwrap_or("installs");
    }
    let lifetime = lifetime(&key);
    // Boxed, because it holds a whole survey, and each future around it would hold it twice.
    let page = app.cached(key, |app| Box::pin(render(app, view, format))).await?;
    Ok(page.respond(headers, lifetime))
}

fn lifetime(address: &str) -> Lifetime {
    if address.starts_with("/snapshots/") { Lifetime::Settled } else { Lifetime::Live }
}

/// For an address that names a family by its number.
fn lead_on(
    subject: &Subject,
    succession: Succession,
    format: &Format,
) -> Result<Response, Problem> {
    match succession {
        Succession::Renamed(renamed) => {
            let address = View::from(renamed).location().in_format(format);
            Ok(Redirect::temporary(&address).into_response())
        }
        Succession::Ambiguous { slug, candidates } => match (subject, format) {
            (Subject::Family { .. }, Format::Html) => Ok(candidates::list(&slug, &candidates)),
            _ => Err(surveys::ambiguous(&slug, &candidates)),
        },
    }
}

async fn render(app: Arc<App>, view: View, format: Format) -> Result<Rendered, Problem> {
    match view {
        View::Home => home::render(&app).await,
        View::ChooseCohorts(first) => Ok(compare::render_form(&app, first).await),
        View::RefusedComparison(refusal) => Err(refusal.problem),
        View::Cohorts { subject, page } => cohorts::render(&app, subject, page, format).await,
        View::Run(id) => run::render(&app, id, format).await,
        View::Snapshot(id) => snapshot::render(&app, id, format).await,
    }
}
