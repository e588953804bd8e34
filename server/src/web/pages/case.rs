//! `/families/{slug}/case`: one family's measurements, as a mail to glibc's list.

use axum::response::Response;

use super::links::trail_to_thresholds;
use super::surveyed;
use crate::cohort::Subject;
use crate::web::address::parse_family;
use crate::web::error::Problem;
use crate::web::visit::Visit;

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let (family, glibc) = (parse_family(&visit.id)?, visit.parameters.glibc()?);
    let subject = Subject::Case { family: family.clone(), glibc };
    surveyed::answer(&visit, subject, move |mut page, _| {
        page.trail = trail_to_thresholds(&family);
        Ok(page.html())
    })
    .await
}
