//! `/api/v1/libc`.

use axum::response::Response;
use offsetbench_report::cpu::Platform;
use serde::Serialize;
use utoipa::ToSchema;

use super::counts::OnPlatform;
use super::paging::{Page, Paging};
use crate::cohort::{CohortCounts, Identity, Index, Subject};
use crate::web::error::Problem;
use crate::web::rendered::Rendered;
use crate::web::visit::Visit;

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
pub(super) async fn list(visit: Visit) -> Result<Response, Problem> {
    let paging = Paging::read(&visit.parameters)?;
    let render = move |index: &Index| {
        let builds = Subject::Libc.plan(index).survey.parts;
        let wanted = builds.iter().skip(paging.skip()).take(paging.per_page);
        let items = wanted.filter_map(LibcBuild::of).collect();
        Ok(Rendered::json(&paging.of("/api/v1/libc", items, builds.len())))
    };
    visit.of_index(&format!("builds {} {}", paging.skip(), paging.per_page), render).await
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
