use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::counts::Platforms;
use super::paging::{Page, Paging};
use crate::cohort::Index;
use crate::web::address::parse_signature;
use crate::web::app::Shared;
use crate::web::error::Problem;
use crate::web::rendered::{Lifetime, Rendered};

#[derive(Serialize, ToSchema)]
struct Stepping {
    slug: String,
    family_slug: String,
    microarchitecture: Option<&'static str>,
    codename: Option<&'static str>,
    stepping_name: Option<&'static str>,
    #[serde(flatten)]
    counts: Platforms,
}

/// List steppings
///
/// Each stepping that has a counted run, with its counts.
#[utoipa::path(get, path = "/api/v1/cpus", operation_id = "list_cpus", params(Paging), responses(
    (status = 200, description = "A page of steppings", body = Page<Stepping>),
    (status = 400, description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn list(
    State(app): Shared,
    paging: Paging,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    app.catalog.sync().await?;
    let (skip, take) = (paging.skip(), paging.per_page);
    let count = move |index: &Index| {
        let wanted = index.steppings().skip(skip).take(take);
        let counts = wanted.map(|signature| (signature, index.stepping_counts(signature)));
        (counts.collect::<Vec<_>>(), index.steppings().count())
    };
    let (steppings, total) = app.catalog.read(count).await;
    let items = steppings.into_iter().map(|(signature, cohort)| {
        let names = signature.names();
        Stepping {
            slug: signature.to_string(),
            family_slug: signature.family_slug(),
            microarchitecture: names.microarchitecture,
            codename: names.codename,
            stepping_name: names.stepping,
            counts: Platforms::from(&cohort),
        }
    });
    let page = paging.of(&app, "/api/v1/cpus", items.collect(), total);
    Ok(app.compute(move || Rendered::json(&page)).await.respond(&headers, Lifetime::Live))
}

/// One stepping's counts
///
/// Bare metal beside virtual. A stepping that nobody has measured has zeros.
#[utoipa::path(get, path = "/api/v1/cpus/{slug}", operation_id = "get_cpu", params(("slug" = String, Path, description = "Such as amd-19-21-0")), responses(
    (status = 200, description = "The counts", body = Platforms),
    (status = 404, description = "Not a slug", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn one(
    State(app): Shared,
    Path(slug): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let signature = parse_signature(&slug)?;
    let counts = app.cached(format!("counts {signature}"), move |app| async move {
        let cohort = app.catalog.read(move |index| index.stepping_counts(signature)).await;
        Ok(Rendered::json(&Platforms::from(&cohort)))
    });
    Ok(counts.await?.respond(&headers, Lifetime::Live))
}
