//! Lists come a page at a time.

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use offsetbench_report::Text;
use serde::Serialize;
use utoipa::{IntoParams, ToSchema};

use crate::config::Site;
use crate::web::error::Problem;
use crate::web::limits;
use crate::web::parameters::Parameters;

const LISTS: [&str; 3] = ["/api/v1/cpus", "/api/v1/libc", "/api/v1/runs"];

#[derive(IntoParams, Clone, Copy)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    /// From 1.
    #[param(required = false, minimum = 1)]
    page: usize,
    /// 50 unless given, and at most 200.
    #[param(required = false, minimum = 1, maximum = 200)]
    pub(super) per_page: usize,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Page<T> {
    items: Vec<T>,
    page: usize,
    per_page: usize,
    total: usize,
    /// The next page's address; null on the last.
    next: Option<String>,
}

impl Paging {
    pub(super) fn read(parameters: &Parameters) -> Result<Self, Problem> {
        Ok(Self {
            page: parameters.page()?,
            per_page: parameters.number("per_page", limits::PER_PAGE, limits::MOST_PER_PAGE)?,
        })
    }

    pub(super) fn skip(self) -> usize {
        (self.page - 1) * self.per_page
    }

    pub(super) fn of<T>(self, path: &str, items: Vec<T>, total: usize) -> Page<T> {
        let Self { page, per_page } = self;
        let next = (page * per_page < total)
            .then(|| format!("{}{path}?page={}&per_page={per_page}", Site::get().url, page + 1));
        Page { items, page, per_page, total, next }
    }
}

/// A filter that is ignored would give a script the whole list in place of the part that it asked
/// for. So the API takes no parameters but those that choose a page.
pub(super) async fn refuse_filters(
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let is_list = LISTS.contains(&route.as_str());
    let is_known = |name: &str| is_list && matches!(name, "page" | "per_page");
    if request.method().is_safe()
        && let Some(unknown) = Parameters::of(request.uri()).names().find(|name| !is_known(name))
    {
        let taken = if is_list { "page and per_page" } else { "none" };
        return Err(Problem::bad_parameter(
            &format!("{:.60}", Text::lossy(unknown)),
            format!("is not a parameter of this address, which takes {taken}"),
        ));
    }
    Ok(next.run(request).await)
}
