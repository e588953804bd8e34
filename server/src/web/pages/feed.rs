//! `/feed.atom`: first results and changes of standing, of all families or of `?family=`.

use std::collections::HashSet;

use askama::Template;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use crate::config::PublicUrl;
use crate::db::FeedEntry;
use crate::document::Position;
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
    let mut entries = app.db.feed_entries().await?;
    entries.retain(|entry| family.is_none() || entry.family == family);
    // An entry is added a moment after the change that it tells of, so the key names the newest.
    let key = format!("{path} {:?}", entries.first().map(|entry| entry.id));
    let page = app.cached(key, |app| async move {
        let positions = app.catalog.read(Position::all).await;
        let listed: HashSet<_> = positions.into_iter().map(|position| position.key).collect();
        entries.retain(|entry| listed.contains(&entry.subject));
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
