//! Reads and deletes runs.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::FutureExt;
use offsetbench_report::{Report, Summary};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::paging::{Page, Paging};
use crate::db::StoredSummary;
use crate::packing::unpack_report;
use crate::web::address::parse_run_id;
use crate::web::app::{App, Shared};
use crate::web::client::Bearer;
use crate::web::error::Problem;
use crate::web::rendered::{JSON, Rendered};
use crate::web::visit::Visit;
use crate::web::withdrawal::{withdraw, withdraw_all};

#[derive(Serialize, ToSchema)]
struct MarkedSummary {
    #[serde(flatten)]
    summary: Summary,
    /// Whether the run is in the site's counts. Where it is absent, the run is.
    #[serde(skip_serializing_if = "Option::is_none")]
    counted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_counted_because: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Deleted {
    deleted: Vec<Uuid>,
}

async fn summaries(app: &App, ids: &[Uuid]) -> Result<Vec<MarkedSummary>, Problem> {
    let mut summaries = Vec::new();
    for StoredSummary { id, exclusion, json } in app.db.summaries(ids).await? {
        let Ok(summary) = serde_json::from_str(&json) else {
            app.db.note_damaged(id);
            return Err(Problem::unavailable("a run's summary is being worked out again"));
        };
        let counted = Some(exclusion.is_none());
        summaries.push(MarkedSummary { summary, counted, not_counted_because: exclusion });
    }
    Ok(summaries)
}

/// List runs
///
/// Summaries, the last upload first. Each says whether it is `counted`.
#[utoipa::path(get, path = "/api/v1/runs", operation_id = "list_runs", params(Paging), responses(
    (status = 200, description = "A page of summaries", body = Page<MarkedSummary>),
    (status = 400, description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn list(visit: Visit) -> Result<Response, Problem> {
    let (app, paging) = (&visit.app, Paging::read(&visit.parameters)?);
    app.catalog.sync().await?;
    let newest = app.catalog.read(move |index| {
        let (runs, total) = index.newest(None, paging.skip(), paging.per_page);
        (runs.iter().map(|run| run.id).collect::<Vec<_>>(), total)
    });
    let (ids, total) = newest.await;
    Ok(visit.json(paging.of("/api/v1/runs", summaries(app, &ids).await?, total)).await)
}

/// A run's summary
///
/// Its CPU and its verdicts. A run that does not count also has `counted` and
/// `not_counted_because`.
#[utoipa::path(get, path = "/api/v1/runs/{id}", operation_id = "get_run", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "The summary", body = MarkedSummary),
    (status = 404, description = "Unknown or hidden", body = Problem, content_type = "application/problem+json"),
    (status = 410, description = "Deleted", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn summary(Path(id): Path<String>, visit: Visit) -> Result<Response, Problem> {
    let id = parse_run_id(&id)?;
    let Some(mut marked) = summaries(&visit.app, &[id]).await?.pop() else {
        return Err(Problem::absent("run", visit.app.db.why_absent(id).await?));
    };
    // For a run that counts, this is exactly what `offsetbench show --format json` prints.
    marked.counted.take_if(|counted| *counted);
    Ok(visit.json(marked).await)
}

/// A run's report
///
/// Every figure and fact, as the client measured them.
#[utoipa::path(get, path = "/api/v1/runs/{id}/report", operation_id = "get_report", params(("id" = Uuid, Path)), responses(
    (status = 200, description = "The report", body = Report),
    (status = 404, description = "Unknown or hidden", body = Problem, content_type = "application/problem+json"),
    (status = 410, description = "Deleted", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn report(Path(id): Path<String>, visit: Visit) -> Result<Response, Problem> {
    let (app, id) = (&visit.app, parse_run_id(&id)?);
    let rendering = async {
        let run = app.db.run(id).await?.map_err(|why| Problem::absent("run", why))?;
        let unpack = || unpack_report(&run.report).map(|json| Rendered::new(JSON, json));
        app.compute(unpack).await.map_err(Problem::internal)
    };
    visit.cached(&format!("report {id}"), rendering.boxed()).await
}

/// Delete a run
///
/// The bearer is the key that uploaded it, or its delete token.
#[utoipa::path(delete, path = "/api/v1/runs/{id}", operation_id = "delete_run", params(("id" = Uuid, Path)), security(("key" = [])), responses(
    (status = 204, description = "Deleted"),
    (status = 401, description = "No usable key or token", body = Problem, content_type = "application/problem+json"),
    (status = 403, description = "Not this run's key or token", body = Problem, content_type = "application/problem+json"),
    (status = 404, description = "Unknown", body = Problem, content_type = "application/problem+json"),
    (status = 410, description = "Deleted before", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn delete(
    State(app): Shared,
    Path(id): Path<String>,
    Bearer(credential): Bearer,
) -> Result<StatusCode, Problem> {
    withdraw(&app, parse_run_id(&id)?, &credential).await.map(|()| StatusCode::NO_CONTENT)
}

/// Delete all of a key's runs
///
/// Hidden ones too. A key that has uploaded nothing gets an empty list.
#[utoipa::path(delete, path = "/api/v1/my/runs", operation_id = "delete_own_runs", security(("key" = [])), responses(
    (status = 200, description = "The ids of the runs that were deleted", body = Deleted),
    (status = 401, description = "No usable key", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn delete_all(
    State(app): Shared,
    Bearer(key): Bearer,
) -> Result<Json<Deleted>, Problem> {
    Ok(Json(Deleted { deleted: withdraw_all(&app, &key).await? }))
}
