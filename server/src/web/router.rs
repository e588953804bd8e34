//! Every address of the site.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodRouter, get};
use tower_http::catch_panic::CatchPanicLayer;

use super::app::{App, Shared};
use super::error::{self, Problem};
use super::{api, export, installer, metrics, middleware, pages};

pub(crate) fn router(app: Arc<App>) -> Router {
    let (api, description) = api::router();
    api.merge(pages::fixed(&app, &description))
        .route("/", get(pages::home::page))
        .merge(with_suffixes("/overview", get(pages::overview::page)))
        .route("/overview.svg", get(pages::overview::picture))
        .merge(with_suffixes("/cpus", get(pages::cpus::page)))
        .merge(in_every_format("/cpus/{id}", get(pages::stepping::page)))
        .merge(in_every_format("/families/{id}", get(pages::family::page)))
        .merge(in_every_format("/families/{id}/case", get(pages::case::page)))
        .merge(in_every_format("/libc", get(pages::libc::page)))
        .merge(in_every_format("/thresholds", get(pages::thresholds::page)))
        .route("/trials", get(pages::trials::page))
        .merge(with_suffixes("/trials/{id}", get(pages::trial::page)))
        .merge(in_every_format("/compare", get(pages::compare::page)))
        .merge(in_every_format("/runs/{id}", get(pages::run::page)))
        .merge(in_every_format("/snapshots/{id}", get(pages::snapshot::page)))
        .route("/lookup", get(pages::lookup::by_name).post(pages::lookup::by_paste))
        .route("/fix", get(pages::fix::page))
        .route("/feed.atom", get(pages::feed::page))
        .route("/snapshots", get(pages::cite::explain).post(pages::cite::press))
        .route("/runs/{id}/delete", get(pages::delete::form).post(pages::delete::submit))
        .route("/data/runs.jsonl.gz", get(export::dump))
        .route("/data/summaries.csv", get(export::summaries))
        .route("/about", get(pages::about::about))
        .route("/.well-known/security.txt", get(pages::about::security_txt))
        .route("/install.sh", get(installer::script))
        .route("/download/{file}", get(installer::download))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .fallback(async || Problem::no_such_address())
        // The outermost comes first.
        .layer((
            middleware::safe_headers(),
            from_fn_with_state(app.clone(), middleware::around),
            middleware::readable_anywhere(),
            CatchPanicLayer::custom(error::on_panic),
        ))
        .with_state(app)
}

/// A page with its `.txt` and its `.csv`.
fn with_suffixes(path: &str, page: MethodRouter<Arc<App>>) -> Router<Arc<App>> {
    let router = Router::new().route(path, page.clone());
    // An `{id}` at the end matches a suffix too.
    if path.ends_with("{id}") {
        return router;
    }
    router.route(&format!("{path}.txt"), page.clone()).route(&format!("{path}.csv"), page)
}

/// The same with the files below the page, such as its charts.
fn in_every_format(path: &str, page: MethodRouter<Arc<App>>) -> Router<Arc<App>> {
    with_suffixes(path, page.clone()).route(&format!("{path}/{{file}}"), page)
}

/// For the metrics' own port.
pub(crate) fn metrics_router(app: Arc<App>) -> Router {
    let answer = async |State(app): Shared| {
        ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], app.metrics.to_text(app.catalog.age()))
    };
    Router::new().route("/metrics", get(answer)).with_state(app)
}

/// Does what a page must do: reads the tables, brings the index up to date and gets a core.
async fn ready(State(app): Shared) -> Result<&'static str, Problem> {
    app.db.ping().await?;
    app.catalog.refresh().await?;
    app.catalog.read(|_| ()).await;
    Ok("ready\n")
}
