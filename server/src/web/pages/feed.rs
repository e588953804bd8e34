//! `/feed.atom`: first results and changes of standing, of all families or of `?family=`.

use askama::Template;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use tracing::warn;

use crate::catalog::news::announce;
use crate::config::PublicUrl;
use crate::db::FeedEntry;
use crate::web::address::parse_family;
use crate::web::app::Shared;
use crate::web::error::Problem;
use crate::web::parameters::Parameters;
use crate::web::rendered::{Lifetime, Rendered};

const ATOM: &str = "application/atom+xml; charset=utf-8";
/// Atom requires a date even of a feed without entries.
const NEVER: &str = "1970-01-01";
const MOST_ENTRIES: usize = 300;

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed<'a> {
    site: &'a PublicUrl,
    path: &'a str,
    family: Option<&'a str>,
    updated: &'a str,
    entries: &'a [FeedEntry],
}

pub(in crate::web) async fn feed(
    State(app): Shared,
    parameters: Parameters,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let family = parameters.values("family").last().map(parse_family).transpose()?;
    let query = family.as_ref().map(|slug| format!("?family={slug}")).unwrap_or_default();
    let path = format!("/feed.atom{query}");
    let page = app.cached(path.clone(), |app| async move {
        // A database that takes no writes still has the entries so far.
        if let Err(error) = announce(&app.db, &app.catalog).await {
            warn!(%error, "cannot bring the feed up to date");
        }
        let mut entries = app.db.feed_entries().await?;
        entries.retain(|entry| family.is_none() || entry.family == family);
        entries.truncate(MOST_ENTRIES);
        let site = app.public_url.clone();
        let render = move || {
            let updated = entries.first().map_or(NEVER, |entry| &entry.announced_on);
            let family = family.as_deref();
            let feed = Feed { site: &site, path: &path, family, updated, entries: &entries };
            Rendered::new(ATOM, feed.to_string())
        };
        Ok(app.compute(render).await)
    });
    Ok(page.await?.respond(&headers, Lifetime::Live))
}
