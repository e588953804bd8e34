//! The front page.

use askama::Template;
use axum::response::Response;
use futures_util::FutureExt;

use super::citable::CiteButton;
use super::surveyed;
use crate::chart::Chart;
use crate::cohort::{Index, Subject, WantedFamily};
use crate::config::PublicUrl;
use crate::document::Grid;
use crate::web::address::Location;
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::visit::Visit;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    site: &'a PublicUrl,
    obstacle: Option<&'static str>,
    picture: Option<&'a Chart>,
    cite_picture: CiteButton,
    /// The overview's opening sentences.
    answer: String,
    /// That of `/cpus`.
    table: Option<&'a Grid>,
    cite_table: CiteButton,
    unmeasured: Vec<WantedFamily>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Result<Response, Problem> {
    let obstacle = visit.app.installer.obstacle();
    visit.variant = obstacle.unwrap_or_default().into();
    visit.answer(&Location::new("/"), render(&visit.app, obstacle).boxed()).await
}

/// The front page shows parts of two others, which are what its Cite buttons freeze.
async fn render(app: &App, obstacle: Option<&'static str>) -> Result<Rendered, Problem> {
    let overview = surveyed::figures(app, &Subject::Overview).await?;
    let mut matrix = surveyed::figures(app, &Subject::Matrix).await?;
    let unmeasured = app.catalog.read(Index::unmeasured).await;
    let render = || {
        let home = Home {
            site: &app.public_url,
            obstacle,
            picture: overview.document.chart("overview"),
            cite_picture: overview.cite,
            answer: overview.document.preview(),
            table: matrix.document.grid_mut().map(|grid| &*grid),
            cite_table: matrix.cite,
            unmeasured,
        };
        Rendered::new(HTML, home.to_string())
    };
    Ok(app.compute(render).await)
}
