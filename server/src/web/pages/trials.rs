//! `/trials`: the project's own calls, and the trials that others have shared.

use askama::Template;
use axum::response::Response;

use crate::cohort::{Index, TrialResults, listed_trials};
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "trials.html")]
struct TrialsPage {
    trials: Vec<TrialResults>,
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let render = |index: &Index| {
        let trials = listed_trials(index);
        Ok(Rendered::new(HTML, TrialsPage { trials }.to_string()))
    };
    visit.of_index("/trials", render).await
}
