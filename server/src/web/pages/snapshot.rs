//! `/snapshots/{id}`. Its files are made once, when a page is cited, and are then served as stored.

use askama::Template;
use axum::response::Response;
use futures_util::FutureExt;
use offsetbench_report::render::Table;
use uuid::Uuid;

use super::citable::Citable;
use super::fixed::STYLE;
use crate::snapshot::{self, Files};
use crate::web::address::{Format, Location, parse_snapshot_id};
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{CSV, HTML, Lifetime, Rendered, SVG, TEXT};
use crate::web::visit::Visit;

/// The page lists this many of the runs behind it. The API lists all.
const LISTED_RUNS: usize = 200;

#[derive(Template)]
#[template(path = "snapshot.html")]
struct SnapshotPage<'a> {
    page: &'a Citable,
    runs: &'a [Uuid],
}

pub(in crate::web) async fn page(mut visit: Visit) -> Result<Response, Problem> {
    visit.lifetime = Lifetime::Settled;
    let id = parse_snapshot_id(&visit.id)?;
    visit.answer(&location(&id), stored_file(&visit.app, &id, &visit.format).boxed()).await
}

pub(super) fn location(id: &str) -> Location {
    Location::new(format!("/snapshots/{id}"))
}

/// Makes the files of the snapshot `id` from a live page.
pub(super) fn files(id: &str, live: Citable, sheet: Table, runs: &[Uuid]) -> Files {
    let page = Citable { location: location(id), live: Some(live.location), cite: None, ..live };
    let mut files = Files::new(&page.site.to_string());
    files.add(snapshot::PAGE, SnapshotPage { page: &page, runs }.to_string());
    files.add(snapshot::STYLE, STYLE.into());
    files.add(snapshot::TEXT, page.text());
    files.add(snapshot::CSV, page.csv(sheet));
    for chart in page.document.charts() {
        files.add(&format!("{}.svg", chart.name), page.chart_file(chart));
    }
    files
}

async fn stored_file(app: &App, id: &str, format: &Format) -> Result<Rendered, Problem> {
    let (name, content_type) = match format {
        Format::Html => (snapshot::PAGE.into(), HTML),
        Format::Style => (snapshot::STYLE.into(), "text/css; charset=utf-8"),
        Format::Text => (snapshot::TEXT.into(), TEXT),
        Format::Csv => (snapshot::CSV.into(), CSV),
        Format::Chart(name) => (format!("{name}.svg"), SVG),
        Format::Benchtest => return Err(Problem::no_such_address()),
    };
    let stored = app.db.snapshot_files(id).await?;
    let stored = stored.map_err(|why| Problem::absent("snapshot", why))?;
    let packed = stored.ok_or_else(|| Problem::unavailable("this snapshot is being upgraded"))?;
    let site = app.public_url.to_string();
    let render = move || {
        let file = Files::unpack(&packed).map_err(Problem::internal)?.get(&name, &site);
        Ok(Rendered::new(content_type, file.ok_or_else(Problem::no_such_address)?))
    };
    app.compute(render).await
}
