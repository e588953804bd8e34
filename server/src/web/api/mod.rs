//! `/api/v1`. Its OpenAPI description is generated from these handlers.

mod cpus;
pub(super) mod runs;
pub(super) mod snapshots;

use std::sync::Arc;

use axum::Router;
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{IntoParams, OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::address::Query;
use super::error::Problem;
use super::{App, limits};

#[derive(OpenApi)]
#[openapi(info(
    title = "offsetbench",
    description = "Measurements of the slow window of `rep movsb`. The data is CC0."
))]
struct Description;

pub(super) fn router() -> (Router<Arc<App>>, utoipa::openapi::OpenApi) {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(runs::list, runs::upload))
        .routes(routes!(runs::summary, runs::delete))
        .routes(routes!(runs::report))
        .routes(routes!(cpus::list))
        .routes(routes!(cpus::one))
        .routes(routes!(cpus::identify))
        .routes(routes!(snapshots::create))
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("key", bearer);
    (router, description)
}

#[derive(IntoParams, Clone, Copy)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// From 1.
    #[param(required = false, minimum = 1)]
    page: usize,
    /// 50 unless given, and at most 200.
    #[param(required = false, minimum = 1, maximum = 200)]
    per_page: usize,
}

#[derive(Serialize, ToSchema)]
struct Page<T> {
    items: Vec<T>,
    page: usize,
    per_page: usize,
    total: usize,
    /// The next page's address; null on the last.
    next: Option<String>,
}

impl Paging {
    fn parse(query: Option<&str>) -> Result<Self, Problem> {
        let query = Query::parse(query);
        Ok(Self {
            page: query.page()?,
            per_page: query.number("per_page", limits::PER_PAGE, limits::MOST_PER_PAGE)?,
        })
    }

    fn skip(self) -> usize {
        (self.page - 1) * self.per_page
    }

    fn of<T>(self, app: &App, path: &str, items: Vec<T>, total: usize) -> Page<T> {
        let Self { page, per_page } = self;
        let next = (page * per_page < total)
            .then(|| format!("{}{path}?page={}&per_page={per_page}", app.public_url, page + 1));
        Page { items, page, per_page, total, next }
    }
}
