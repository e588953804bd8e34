//! `/fix`: what to do about each slow path. Its only figures are this site's own.

use askama::Template;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use offsetbench_report::Topic;
use offsetbench_report::analysis::{Remedy, Tunable};
use offsetbench_report::render::{Form, Table};

use crate::cohort::Subject;
use crate::document::{BuildLists, offset_table};
use crate::web::app::Shared;
use crate::web::error::Problem;
use crate::web::parameters::Parameters;
use crate::web::rendered::{HTML, Lifetime, Rendered};
use crate::web::surveys;

#[derive(Template)]
#[template(path = "fix.html")]
struct Fix {
    /// The cure that a run saw work, which its page links here with.
    own: Option<Remedy>,
    builds: BuildLists,
    /// How slow `read()` is where allocators put a buffer.
    offsets: Table,
}

/// Each way to apply a remedy, with the sentence that goes above it. The shell's comes first.
fn forms(remedy: &Remedy) -> Vec<(&'static str, String)> {
    Form::ALL.iter().filter_map(|form| Some((form.label(), form.of(*remedy)?))).collect()
}

pub(in crate::web) async fn fix(
    State(app): Shared,
    parameters: Parameters,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let own = parameters.values("cure").last().and_then(Tunable::from_key);
    let key = format!("/fix {}", own.map_or("", Tunable::key));
    let page = app.cached(key, move |app| async move {
        let read = |index: &_| {
            (BuildLists::of(index), Subject::Overview.plan_with_strips(index, Topic::Kernel))
        };
        let (builds, plan) = app.catalog.read(read).await;
        let survey = surveys::with_curves(&app, plan).await?;
        let render = move || {
            let reads = survey.curves.sweeps.first();
            let offsets = reads.map(|(_, drawn)| offset_table(drawn, &survey)).unwrap_or_default();
            Rendered::new(HTML, Fix { own: own.map(Remedy::Tunable), builds, offsets }.to_string())
        };
        Ok(app.compute(render).await)
    });
    Ok(page.await?.respond(&headers, Lifetime::Live))
}
