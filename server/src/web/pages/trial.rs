//! `/trials/{id}`: one trial's results on every CPU.

use axum::response::Response;

use super::links::Link;
use super::surveyed;
use crate::cohort::Subject;
use crate::web::address::parse_trial_id;
use crate::web::error::Problem;
use crate::web::visit::Visit;

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let id = parse_trial_id(&visit.id)?;
    surveyed::answer(&visit, Subject::Trial(id), move |mut page, _| {
        page.trail = vec![Link::new("All trials", "/trials")];
        page.actions = vec![Link::new("JSON", format!("/api/v1/trials/{id}"))];
        Ok(page.html())
    })
    .await
}
