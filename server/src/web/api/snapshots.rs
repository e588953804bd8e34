use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::db::Absent;
use crate::web::app::Shared;
use crate::web::body::Received;
use crate::web::client::Client;
use crate::web::error::Problem;
use crate::web::limits;
use crate::web::pages::cite::{Frozen, freeze, wrong_path};
use crate::web::rendered::{Lifetime, Rendered};

#[derive(Deserialize, ToSchema)]
#[schema(as = Wanted)]
struct PageToFreeze {
    /// Such as `/families/zen-3?by=microcode`.
    path: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Frozen)]
pub(super) struct FrozenLink {
    url: String,
}

/// Freeze a page
///
/// Any page of cohorts, but none with a single run. The same figures from the same runs give the
/// same link. A comparison keeps the order of its cohorts, and with it their colours.
#[utoipa::path(post, path = "/api/v1/snapshots", operation_id = "create_snapshot", request_body = PageToFreeze, responses(
    (status = 201, description = "A new snapshot", body = FrozenLink),
    (status = 200, description = "These figures were frozen before", body = FrozenLink),
    (status = 409, description = "The snapshot of these figures is hidden", body = Problem, content_type = "application/problem+json"),
    (status = 422, description = "Not a page of cohorts", body = Problem, content_type = "application/problem+json"),
    (status = 429, description = "Too many snapshots from this network", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn create(
    State(app): Shared,
    client: Client,
    request: Request,
) -> Result<(StatusCode, Json<FrozenLink>), Problem> {
    let body = Received::read(&app, request, limits::SMALL_BODY_BYTES).await?;
    let wanted: PageToFreeze = serde_json::from_slice(&body.inflated()?)
        .map_err(|_| wrong_path(r#"expected a body such as {"path": "/cpus"}"#))?;
    let Frozen { path, is_new } = freeze(&app, &client, &wanted.path).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(FrozenLink { url: format!("{}{path}", app.public_url) })))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Snapshot)]
struct SnapshotOrigin {
    /// The live page that it was taken from.
    path: String,
    taken_on: String,
    /// The ids of all the runs behind it. Some may have been deleted or hidden since. Null for the
    /// earliest snapshots, which kept none.
    runs: Option<Vec<Uuid>>,
}

/// The runs behind a snapshot
#[utoipa::path(get, path = "/api/v1/snapshots/{id}", operation_id = "get_snapshot", params(("id" = String, Path, description = "The end of its address")), responses(
    (status = 200, description = "Where it comes from", body = SnapshotOrigin),
    (status = 404, description = "Unknown or hidden", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn one(
    State(app): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    // Checked first, because an id becomes part of a cache key.
    if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(Problem::absent("snapshot", Absent::Unknown));
    }
    let answer = app.cached(format!("snapshot {id}"), move |app| async move {
        let found =
            app.db.snapshot_runs(&id).await?.map_err(|why| Problem::absent("snapshot", why))?;
        let snapshot =
            SnapshotOrigin { path: found.path, taken_on: found.taken_on, runs: found.runs };
        Ok(app.compute(move || Rendered::json(&snapshot)).await)
    });
    Ok(answer.await?.respond(&headers, Lifetime::Settled))
}
