//! Who runs this site, and how to check the client that it hands out.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use jiff::{SignedDuration, Timestamp};

use crate::config::Site;
use crate::web::app::Shared;
use crate::web::builds::Build;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Lifetime, Rendered, TEXT};

/// RFC 9116 asks for less than a year. The file is written anew for each request, so only
/// somebody's copy of it can expire.
const SECURITY_TXT_LASTS: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Template)]
#[template(path = "about.html")]
struct About<'a> {
    site: &'a Site,
    builds: Vec<Arc<Build>>,
}

impl About<'_> {
    fn offers_static_build(&self) -> bool {
        self.builds.iter().any(|build| build.name.ends_with("-static"))
    }
}

pub(in crate::web) async fn about(State(app): Shared, headers: HeaderMap) -> Response {
    let render = || {
        let page = About { site: Site::get(), builds: app.installer.builds() };
        Rendered::new(HTML, page.to_string())
    };
    app.compute(render).await.respond(&headers, Lifetime::Checked)
}

pub(in crate::web) async fn security_txt(
    State(app): Shared,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let operator = &app.config.operator;
    let Some(contact) = &operator.contact else {
        return Err(Problem::not_found("this site's operator has given no contact"));
    };
    let expires = (Timestamp::now() + SECURITY_TXT_LASTS).strftime("%Y-%m-%dT00:00:00Z");
    let mut text = String::new();
    if let Some(name) = &operator.name {
        text += &format!("# This site is run by {name}\n");
    }
    if let Some(source) = &operator.source_url {
        text += &format!("# Its source is at {source}\n");
    }
    text += &format!("Contact: {contact}\nExpires: {expires}\n");
    if app.public_url.is_https() {
        text += &format!("Canonical: {}/.well-known/security.txt\n", app.public_url);
    }
    Ok(Rendered::new(TEXT, text).respond(&headers, Lifetime::Settled))
}
