//! `/api/v1/libc`.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use offsetbench_report::cpu::Platform;
use serde::Serialize;
use utoipa::ToSchema;

use super::counts::OnPlatform;
use super::paging::{Page, Paging};
use crate::cohort::{CohortCounts, Identity, Index, Subject};
use crate::web::app::Shared;
use crate::web::error::Problem;
use crate::web::rendered::{Lifetime, Rendered};

#[derive(Serialize, ToSchema)]
#[schema(as = Build)]
struct LibcBuild {
    /// "unknown" where reports name none. A name that too few networks report is "other".
    distro: String,
    /// Such as `glibc 2.36-9+deb12u14`.
    libc: String,
    /// Has the verdicts on libc. Each status is that of the build's worst stepping, and counts only
    /// machines that could have shown the fault.
    bare_metal: OnPlatform,
    r#virtual: OnPlatform,
}

/// List libc builds
///
/// Each build that a counted run has measured, by distribution and version.
#[utoipa::path(get, path = "/api/v1/libc", operation_id = "list_libc_builds", params(Paging), responses(
    (status = 200, description = "A page of builds", body = Page<LibcBuild>),
    (status = 400, description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn list(
    State(app): Shared,
    paging: Paging,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let key = format!("builds {} {}", paging.skip(), paging.per_page);
    let page = app.cached(key, move |app| async move {
        let site = app.clone();
        let render = move |index: &Index| {
            let builds = Subject::Libc.plan(index).survey.parts;
            let wanted = builds.iter().skip(paging.skip()).take(paging.per_page);
            let items = wanted.filter_map(LibcBuild::of).collect();
            Rendered::json(&paging.of(&site, "/api/v1/libc", items, builds.len()))
        };
        Ok(app.catalog.read(render).await)
    });
    Ok(page.await?.respond(&headers, Lifetime::Live))
}

impl LibcBuild {
    fn of(cohort: &CohortCounts) -> Option<Self> {
        let Identity::Build { distro, name, .. } = &cohort.identity else { return None };
        Some(Self {
            distro: distro.clone(),
            libc: name.clone(),
            bare_metal: OnPlatform::of(cohort, Platform::BareMetal, &Subject::Libc),
            r#virtual: OnPlatform::of(cohort, Platform::Virtual, &Subject::Libc),
        })
    }
}
