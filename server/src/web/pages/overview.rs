//! `/overview`: each generation of Zen, and Intel. Its chart is the front page's picture.

use axum::response::Response;

use super::surveyed;
use crate::cohort::Subject;
use crate::web::address::Format;
use crate::web::error::Problem;
use crate::web::visit::Visit;

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    surveyed::answer(&visit, Subject::Overview, |page, _| Ok(page.html())).await
}

/// `/overview.svg`.
pub(in crate::web) async fn picture(mut visit: Visit) -> Result<Response, Problem> {
    visit.format = Format::Chart("overview".into());
    page(visit).await
}
