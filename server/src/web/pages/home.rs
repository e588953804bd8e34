//! The front page.

use askama::Template;

use super::controls::CiteButton;
use crate::chart::Chart;
use crate::cohort::{Index, Subject, Survey, WantedFamily};
use crate::config::PublicUrl;
use crate::document::{Document, Grid};
use crate::web::address::View;
use crate::web::app::App;
use crate::web::citing::Shown;
use crate::web::error::Problem;
use crate::web::rendered::{HTML, Rendered};
use crate::web::surveys;

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    site: PublicUrl,
    obstacle: Option<&'static str>,
    picture: Option<&'a Chart>,
    cite_picture: CiteButton,
    /// That of `/cpus`, in a sentence and as a table.
    answer: String,
    table: Option<&'a Grid>,
    cite_table: CiteButton,
    unmeasured: Vec<WantedFamily>,
}

pub(super) async fn render(app: &App) -> Result<Rendered, Problem> {
    let overview = surveys::survey(app, Subject::Overview).await?;
    let matrix = surveys::survey(app, Subject::Matrix).await?;
    let unmeasured = app.catalog.read(Index::unmeasured).await;
    let (site, obstacle) = (app.public_url.clone(), app.installer.obstacle());
    let render = move || {
        let (overview, cite_picture) = citable(&overview);
        let (mut matrix, cite_table) = citable(&matrix);
        let (picture, answer) = (overview.chart("overview"), matrix.preview());
        let table = matrix.grid_mut().map(|grid| &*grid);
        let home =
            Home { site, obstacle, picture, cite_picture, answer, table, cite_table, unmeasured };
        Rendered::new(HTML, home.to_string())
    };
    Ok(app.compute(render).await)
}

/// The front page shows parts of two others, which are what its Cite buttons freeze.
fn citable(survey: &Survey) -> (Document, CiteButton) {
    let document = Document::of_survey(survey);
    let path = View::from(survey.subject.clone()).location().to_string();
    let shown = Shown::of(survey, &document);
    (document, CiteButton { path, shown })
}
