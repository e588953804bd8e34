//! `/families/{slug}/case`: one family's slow large copies, as a mail to glibc's list.

use axum::response::Response;

use super::links::trail_to_thresholds;
use super::surveyed;
use crate::cohort::Subject;
use crate::web::address::parse_family;
use crate::web::error::Problem;
use crate::web::visit::Visit;

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let family = parse_family(&visit.id)?;
    surveyed::answer(&visit, Subject::Case { family: family.clone() }, move |mut page, _| {
        page.trail = trail_to_thresholds(&family);
        Ok(page.html())
    })
    .await
}
