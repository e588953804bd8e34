//! Every address of the site.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use tower_http::catch_panic::CatchPanicLayer;

use super::app::{App, Shared};
use super::error::{self, Problem};
use super::{api, dump, installer, metrics, middleware, pages, summaries, views};

pub(crate) fn router(app: Arc<App>) -> Router {
    let (api, description) = api::router();
    let live_pages = views::routes().route_layer(from_fn_with_state(app.clone(), pages::draw));
    api.merge(pages::fixed(&app, &description))
        .route("/lookup", get(pages::lookup::by_name).post(pages::lookup::by_paste))
        .route("/fix", get(pages::fix))
        .route("/feed.atom", get(pages::feed))
        .route("/sitemap.xml", get(pages::sitemap))
        .route("/snapshots", post(pages::cite))
        .route("/runs/{id}/delete", post(pages::forms::delete))
        .route("/data/runs.jsonl.gz", get(dump::stream))
        .route("/data/summaries.csv", get(summaries::stream))
        .route("/about", get(pages::about::about))
        .route("/.well-known/security.txt", get(pages::about::security_txt))
        .route("/install.sh", get(installer::script))
        .route("/download/{file}", get(installer::download))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state(app.clone())
        .merge(live_pages)
        .fallback(async || Problem::no_such_address())
        .layer(CatchPanicLayer::custom(error::on_panic))
        .layer(middleware::readable_anywhere())
        .layer(from_fn_with_state(app, middleware::around))
        // Without this, axum would wrap a live page's handler in its layers anew for each request.
        .with_state(())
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
