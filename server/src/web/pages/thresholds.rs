//! `/thresholds`: what glibc chooses at each size, for every family or for one.

use axum::response::Response;

use super::links::{Link, Tabs, trail_to_thresholds};
use super::surveyed;
use crate::cohort::Subject;
use crate::web::error::Problem;
use crate::web::visit::Visit;

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let (family, glibc) = (visit.parameters.family()?, visit.parameters.glibc()?);
    let subject = Subject::Thresholds { family: family.clone(), glibc };
    surveyed::answer(&visit, subject, move |mut page, _| {
        if let Some(slug) = &family {
            page.trail = trail_to_thresholds(slug);
            page.actions = vec![Link::case(slug)];
        }
        let against = |glibc| Subject::Thresholds { family: family.clone(), glibc };
        page.tabs = Some(Tabs::of_releases(glibc, against));
        Ok(page.html())
    })
    .await
}
