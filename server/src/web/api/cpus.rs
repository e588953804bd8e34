use axum::extract::Path;
use axum::response::Response;
use serde::Serialize;
use utoipa::ToSchema;

use super::counts::Platforms;
use super::paging::{Page, Paging};
use crate::cohort::Index;
use crate::web::address::parse_signature;
use crate::web::error::Problem;
use crate::web::rendered::Rendered;
use crate::web::visit::Visit;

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
pub(super) async fn list(visit: Visit) -> Result<Response, Problem> {
    let (app, paging) = (&visit.app, Paging::read(&visit.parameters)?);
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
    Ok(visit.json(paging.of("/api/v1/cpus", items.collect(), total)).await)
}

/// One stepping's counts
///
/// Bare metal beside virtual. A stepping that nobody has measured has zeros.
#[utoipa::path(get, path = "/api/v1/cpus/{slug}", operation_id = "get_cpu", params(("slug" = String, Path, description = "Such as amd-19-21-0")), responses(
    (status = 200, description = "The counts", body = Platforms),
    (status = 404, description = "Not a slug", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn one(Path(slug): Path<String>, visit: Visit) -> Result<Response, Problem> {
    let signature = parse_signature(&slug)?;
    let render = move |index: &Index| {
        Ok(Rendered::json(&Platforms::from(&index.stepping_counts(signature))))
    };
    visit.of_index(&format!("counts {signature}"), render).await
}
