//! Completes a survey. Its counts come from the index, and its curves from the database.

use super::app::App;
use super::error::Problem;
use crate::cohort::{Plan, Survey};

pub(super) async fn with_curves(app: &App, plan: Plan) -> Result<Survey, Problem> {
    let sample = plan.sampled_runs();
    if sample.is_empty() {
        return Ok(plan.survey);
    }
    let digests = app.db.digests(&sample).await?;
    let (survey, unreadable) = app.compute(move || plan.finish(&digests)).await;
    for digest in &unreadable {
        tracing::warn!(run = %digest.run, cause = %digest.cause, "a digest is unreadable");
        app.db.mark_stale(&[digest.run]).await?;
    }
    Ok(survey)
}
