//! Pages. Each handler sits beside its template's struct.

mod citable;
mod cohorts;
mod compare;
mod fixed;
pub(super) mod forms;
mod home;
pub(super) mod lookup;
mod run;
mod search;
mod snapshot;

use std::sync::Arc;

use askama::Template;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

pub(super) use self::cohorts::{figures, successor};
pub(super) use self::fixed::{assets_version, fixed};
use super::address::{Format, View};
use super::error::Problem;
use super::rendered::{Lifetime, Rendered};
use super::{App, Shared};

/// Every page that depends on the data, in every format.
pub(super) async fn live(State(app): Shared, request: Request) -> Result<Response, Problem> {
    let (request, _) = request.into_parts();
    let (view, format) = View::parse(request.uri.path(), request.uri.query())?;
    if !matches!(request.method, Method::GET | Method::HEAD) {
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [("allow", "GET, HEAD")]).into_response());
    }
    if let View::Cohorts { subject, .. } = &view
        && let Some(renamed) = successor(&app, subject).await
    {
        return Ok(
            Redirect::temporary(&View::from(renamed).location().in_format(&format)).into_response()
        );
    }
    let mut key = view.location().in_format(&format);
    let lifetime =
        if matches!(view, View::Snapshot(_)) { Lifetime::Settled } else { Lifetime::Live };
    if matches!(view, View::Home) {
        key += app.installer.obstacle().unwrap_or_default();
    }
    let page = app.cached(key, |app| render(app, view, format)).await?;
    Ok(page.respond(&request.headers, lifetime))
}

async fn render(app: Arc<App>, view: View, format: Format) -> Result<Rendered, Problem> {
    match view {
        View::Home => home::render(&app).await,
        View::ChooseCohorts(first) => Ok(compare::render_form(&app, first).await),
        View::Cohorts { subject, page } => cohorts::render(&app, subject, page, format).await,
        View::Run(id) => run::render(&app, id, format).await,
        View::Snapshot(id) => snapshot::render(&app, id, format).await,
    }
}

#[derive(Template)]
#[template(path = "message.html")]
struct Message<'a> {
    title: &'a str,
    text: &'a str,
    offers_lookup: bool,
}

pub(super) fn error(problem: &Problem) -> String {
    let text = sentence(&problem.detail);
    Message { title: problem.title, text: &text, offers_lookup: problem.status == 404 }.to_string()
}

/// Messages are written for the API, without a capital or a full stop.
fn sentence(message: &str) -> String {
    let names_a_field = message.split(' ').next().is_some_and(|word| word.ends_with(':'));
    let mut letters = message.chars();
    let first = letters.next().map(|it| if names_a_field { it } else { it.to_ascii_uppercase() });
    first.into_iter().chain(letters).chain(['.']).collect()
}
