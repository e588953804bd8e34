//! `/snapshots/{id}`.

use super::citable::Citable;
use super::controls::{Controls, Frozen};
use crate::packing::unpack;
use crate::snapshot::{self, OpenError, Opened};
use crate::web::address::{Format, View};
use crate::web::app::App;
use crate::web::error::Problem;
use crate::web::rendered::Rendered;

pub(super) async fn render(app: &App, id: String, format: Format) -> Result<Rendered, Problem> {
    let stored = app.db.snapshot(&id).await?.map_err(|why| Problem::absent("snapshot", why))?;
    let (site, location) = (app.public_url.clone(), View::Snapshot(id.clone()).location());
    let render = move || {
        let json = unpack(&stored.figures).map_err(Problem::internal)?;
        let Opened { document, sheet } = snapshot::open(stored.version, &json).map_err(problem)?;
        let frozen = Frozen {
            date: stored.taken_on.to_string(),
            live: stored.path,
            id,
            runs: stored.first_runs,
            run_count: stored.run_count,
        };
        let controls = Controls { frozen: Some(frozen), ..Controls::default() };
        Citable { site, location, document, controls }
            .in_format(&format, |source, _| sheet.into_csv(source))
    };
    app.compute(render).await
}

fn problem(error: OpenError) -> Problem {
    match error {
        OpenError::TooNew => Problem::unavailable(&error.to_string()),
        OpenError::Unreadable(_) => Problem::internal(error),
    }
}
