//! `/api/v1`. Its OpenAPI description is generated from these handlers.

mod counts;
mod cpus;
mod identify;
mod libc;
mod paging;
mod runs;
mod snapshots;
mod trials;
mod upload;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;

#[derive(OpenApi)]
#[openapi(info(
    title = "offsetbench",
    description = "Measurements of the slow window of `rep movsb`. The data is CC0."
))]
struct Description;

pub(super) fn router() -> (Router<Arc<App>>, utoipa::openapi::OpenApi) {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(runs::list, upload::upload))
        .routes(routes!(runs::summary, runs::delete))
        .routes(routes!(runs::report))
        .routes(routes!(runs::delete_all))
        .routes(routes!(cpus::list))
        .routes(routes!(cpus::one))
        .routes(routes!(identify::identify))
        .routes(routes!(libc::list))
        .routes(routes!(trials::one))
        .routes(routes!(snapshots::create))
        .routes(routes!(snapshots::one))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("key", bearer);
    (router.route_layer(from_fn(paging::refuse_filters)), description)
}
