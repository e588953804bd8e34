//! `/feed.atom`: first results and changes of standing, of all families or of `?family=`.

use std::collections::HashSet;

use askama::Template;
use axum::response::Response;

use crate::cohort::Index;
use crate::config::PublicUrl;
use crate::db::FeedEntry;
use crate::document::Position;
use crate::web::address::Location;
use crate::web::error::Problem;
use crate::web::rendered::Rendered;
use crate::web::visit::Visit;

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

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let family = visit.parameters.family()?;
    let path = Location::new("/feed.atom").with("family", &family).to_string();
    let mut entries = visit.app.db.feed_entries().await?;
    entries.retain(|entry| family.is_none() || entry.family == family);
    // Entries come and go a moment after the change that causes it, so the key says which there are.
    let key = format!("{path} {} {:?}", entries.len(), entries.first().map(|entry| entry.id));
    let render = |index: &Index| {
        let listed: HashSet<_> =
            Position::all(index).into_iter().map(|position| position.key).collect();
        entries.retain(|entry| listed.contains(&entry.subject));
        entries.truncate(MOST_ENTRIES);
        let updated = entries.first().map_or(NEVER, |entry| &entry.announced_on);
        let feed = Feed {
            site: &visit.app.public_url,
            path: &path,
            family: family.as_deref(),
            updated,
            entries: &entries,
        };
        Ok(Rendered::new(ATOM, feed.to_string()))
    };
    visit.of_index(&key, render).await
}
