//! `/install.sh` and the two client builds that it installs.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};

use super::app::Shared;
use super::error::Problem;
use super::rendered::{Lifetime, Rendered, TEXT};
use super::shares::AlwaysInMemory;
use crate::config::{Operator, PublicUrl};

/// Every value in it is a constant, hex, a [`PublicUrl`], or one line within a comment, so none
/// needs escaping.
#[derive(Template)]
#[template(path = "install.sh", escape = "none")]
struct Script<'a> {
    server: &'a PublicUrl,
    operator: &'a Operator,
    builds: String,
    obstacle: &'static str,
}

/// Even with nothing to install it is a script, because `curl -f` would hide an error's words.
pub(super) async fn script(State(app): Shared, headers: HeaderMap) -> Response {
    let builds = app.compute(|| app.installer.builds()).await;
    let builds: Vec<_> =
        builds.iter().map(|build| format!("{}:{}", build.name, build.sha256)).collect();
    let obstacle = app.installer.obstacle().unwrap_or_default();
    let script = Script {
        server: &app.public_url,
        operator: &app.config.operator,
        builds: builds.join("\n"),
        obstacle,
    };
    Rendered::new(TEXT, script.to_string() + "\n").respond(&headers, Lifetime::Checked)
}

pub(super) async fn download(
    State(app): Shared,
    Path(file): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let builds = app.compute(|| app.installer.builds()).await;
    let build = builds.into_iter().find(|build| build.name == file);
    let build =
        build.ok_or_else(|| Problem::not_found("this server has no client build of that name"))?;
    Ok((Extension(AlwaysInMemory), build.download.respond(&headers, Lifetime::Checked))
        .into_response())
}
