//! The form that deletes a run. The site has no cookies, so another site can do nothing with
//! it that it could not do itself.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use uuid::Uuid;

use super::message::{Message, sentence};
use crate::visitor::secrets::Credential;
use crate::web::address::parse_run_id;
use crate::web::app::Shared;
use crate::web::body::Received;
use crate::web::error::{OwnErrorPage, Problem};
use crate::web::limits;
use crate::web::withdrawal::withdraw;

#[derive(Template)]
#[template(path = "delete.html")]
struct TryAgain<'a> {
    id: Uuid,
    message: &'a str,
}

pub(in crate::web) async fn delete(
    State(app): Shared,
    Path(id): Path<String>,
    request: Request,
) -> Result<Response, Problem> {
    let id = parse_run_id(&id)?;
    let try_again = |status: StatusCode, message: &str| {
        let page = Html(TryAgain { id, message }.to_string());
        (status, Extension(OwnErrorPage), page).into_response()
    };
    let token =
        Received::read(&app, request, limits::SMALL_BODY_BYTES).await?.form_field("token")?;
    let Some(token) = Credential::parse(token.trim()) else {
        let message = format!("A token must be {}.", Credential::RULE);
        return Ok(try_again(StatusCode::BAD_REQUEST, &message));
    };
    match withdraw(&app, id, &token).await {
        Ok(()) => {
            let text = "The run is gone from the pages, the counts and the dump.";
            let page = Message { title: "Deleted", text, offers_lookup: false };
            Ok(Html(page.to_string()).into_response())
        }
        Err(problem) if problem.status == StatusCode::FORBIDDEN => {
            Ok(try_again(StatusCode::FORBIDDEN, &sentence(&problem.detail)))
        }
        Err(problem) => Err(problem),
    }
}
