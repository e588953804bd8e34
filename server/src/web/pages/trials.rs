//! `/trials`: the project's own calls, and the trials that others have shared.

use std::sync::Arc;

use askama::Template;
use axum::response::Response;

use crate::cohort::{Index, listed_trials};
use crate::document::ListedTrial;
use crate::web::address::Location;
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "trials.html")]
struct TrialsPage {
    trials: Vec<ListedTrial>,
}

pub(in crate::web) async fn page(visit: Visit) -> Result<Response, Problem> {
    let list = |index: &Index| Vec::from_iter(listed_trials(index).into_iter().map(Into::into));
    let render = move |app: Arc<App>| async move {
        let trials = app.catalog.read(list).await;
        Ok(Rendered::new(HTML, TrialsPage { trials }.to_string()))
    };
    visit.answer(&Location::new("/trials"), render).await
}
