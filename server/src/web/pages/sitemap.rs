//! `/sitemap.xml`. Runs and snapshots are left out: there are too many, and a run can be deleted.

use askama::Template;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use crate::cohort::Index;
use crate::config::PublicUrl;
use crate::web::app::Shared;
use crate::web::error::Problem;
use crate::web::rendered::{Lifetime, Rendered};

const XML: &str = "application/xml; charset=utf-8";
const PAGES: &[&str] = &[
    "/",
    "/lookup",
    "/fix",
    "/overview",
    "/cpus",
    "/libc",
    "/thresholds",
    "/trials",
    "/compare",
    "/method",
    "/data",
    "/api",
    "/about",
    "/privacy",
];

#[derive(Template)]
#[template(path = "sitemap.xml")]
struct Sitemap {
    site: PublicUrl,
    paths: Vec<String>,
}

pub(in crate::web) async fn sitemap(
    State(app): Shared,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let page = app.cached("/sitemap.xml".into(), |app| async move {
        let site = app.public_url.clone();
        let render =
            |index: &Index| Rendered::new(XML, Sitemap { site, paths: paths(index) }.to_string());
        Ok(app.catalog.read(render).await)
    });
    Ok(page.await?.respond(&headers, Lifetime::Live))
}

fn paths(index: &Index) -> Vec<String> {
    let steppings = index.ranked_steppings();
    let families = index.ranked_families();
    let mut paths = Vec::from_iter(PAGES.iter().map(|&path| path.to_owned()));
    paths.extend(families.iter().map(|slug| format!("/families/{slug}")));
    paths.extend(families.iter().map(|slug| format!("/families/{slug}/case")));
    paths.extend(steppings.iter().map(|signature| format!("/cpus/{signature}")));
    paths
}
