//! `/cpus`: every measured stepping, and those that nobody has measured.

use askama::Template;
use axum::response::Response;

use super::citable::Citable;
use super::surveyed;
use crate::cohort::{Subject, WantedFamily};
use crate::web::error::Problem;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "cpus.html")]
struct CpusPage {
    page: Citable,
    unmeasured: Vec<WantedFamily>,
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    surveyed::answer(&visit, Subject::Matrix, |page, index| {
        Ok(CpusPage { page, unmeasured: index.unmeasured() }.to_string())
    })
    .await
}
