//! `/families/{slug}`: a family's steppings, or its machines split by one fact.

use askama::Template;
use axum::response::Response;

use super::citable::Citable;
use super::links::{Link, Tabs};
use super::surveyed;
use crate::cohort::{Member, Subject, WantedPart};
use crate::lookup::Target;
use crate::web::address::parse_family;
use crate::web::error::Problem;
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "family.html")]
struct FamilyPage {
    page: Citable,
    recognised: Option<String>,
    unmeasured: Vec<WantedPart>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Result<Response, Problem> {
    let (slug, by) = (parse_family(&visit.id)?, visit.parameters.split()?);
    let recognised = visit.recognised(&Target::Family(slug.clone()));
    surveyed::answer(&visit, Subject::Family { slug: slug.clone(), by }, move |mut page, index| {
        let own = index.unmeasured().into_iter().find(|family| family.slug == slug);
        page.trail = vec![Link::new("All CPUs", "/cpus")];
        page.actions = vec![Link::case(&slug), Link::compare(&Member::Family(slug.clone()))];
        page.tabs = Some(Tabs::of_splits(&format!("/families/{slug}"), "Stepping", by));
        page.feed = Some(slug);
        let unmeasured = own.map(|family| family.steppings).unwrap_or_default();
        Ok(FamilyPage { page, recognised, unmeasured }.to_string())
    })
    .await
}
