//! `/runs/{id}/delete`: the form that deletes a run. The site has no cookies, so another site can do nothing with
//! it that it could not do itself.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use offsetbench_report::printable;
use uuid::Uuid;

use super::message::{Message, sentence};
use crate::db::Absent;
use crate::visitor::secrets::Credential;
use crate::web::address::parse_run_id;
use crate::web::app::Shared;
use crate::web::body::Received;
use crate::web::error::{OwnErrorPage, Problem};
use crate::web::limits;
use crate::web::withdrawal::withdraw;

const ALREADY_GONE: &str = "The run is already gone.";

#[derive(Template)]
#[template(path = "delete.html")]
struct DeleteForm<'a> {
    id: Uuid,
    typed: &'a str,
    error: Option<&'a str>,
}

pub(in crate::web) async fn form(
    State(app): Shared,
    Path(id): Path<String>,
) -> Result<Response, Problem> {
    let id = parse_run_id(&id)?;
    match app.db.run(id).await? {
        Err(Absent::Unknown) => Err(Problem::absent("run", Absent::Unknown)),
        Err(Absent::Deleted) => Ok(deleted(ALREADY_GONE)),
        // Its owner can delete a hidden run too.
        Ok(_) | Err(Absent::Hidden) => {
            Ok(Html(DeleteForm { id, typed: "", error: None }.to_string()).into_response())
        }
    }
}

pub(in crate::web) async fn submit(
    State(app): Shared,
    Path(id): Path<String>,
    request: Request,
) -> Result<Response, Problem> {
    let id = parse_run_id(&id)?;
    let typed =
        Received::read_start(&app, request, limits::SMALL_BODY_BYTES).await?.form_field("token")?;
    let try_again = |status: StatusCode, message: &str| {
        let page =
            Html(DeleteForm { id, typed: &printable(&typed), error: Some(message) }.to_string());
        (status, Extension(OwnErrorPage), page).into_response()
    };
    let Some(token) = token_in(&typed) else {
        let message =
            "That must be the token, or the whole command that has it. Nothing was deleted.";
        return Ok(try_again(StatusCode::BAD_REQUEST, message));
    };
    let Err(problem) = withdraw(&app, id, &token).await else {
        return Ok(deleted("The run is gone from the pages, the counts and the dump."));
    };
    match problem.status {
        // A second click lands here.
        StatusCode::GONE => Ok(deleted(ALREADY_GONE)),
        status @ StatusCode::FORBIDDEN => {
            Ok(try_again(status, &format!("{} Nothing was deleted.", sentence(&problem.detail))))
        }
        status @ StatusCode::SERVICE_UNAVAILABLE => {
            Ok(try_again(status, "The site cannot delete it just now. Try again in a minute."))
        }
        _ => Err(problem),
    }
}

fn deleted(text: &str) -> Response {
    Html(Message { title: "Deleted", text, offers_lookup: false }.to_string()).into_response()
}

/// The token alone, or in the command that the client printed.
fn token_in(typed: &str) -> Option<Credential> {
    let from_token = typed.split_once("--token").map_or(typed, |(_, rest)| rest);
    let is_around = |c: char| c.is_whitespace() || "='\"`\\".contains(c);
    Credential::parse(from_token.split(is_around).find(|word| !word.is_empty())?)
}
