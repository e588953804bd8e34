use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::SnapshotOrigin;
use crate::web::address::parse_snapshot_id;
use crate::web::app::Shared;
use crate::web::body::Received;
use crate::web::client::Client;
use crate::web::error::Problem;
use crate::web::limits;
use crate::web::pages::cite::{Frozen, freeze, wrong_path};
use crate::web::rendered::{Lifetime, Rendered};
use crate::web::visit::Visit;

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

/// The runs behind a snapshot
#[utoipa::path(get, path = "/api/v1/snapshots/{id}", operation_id = "get_snapshot", params(("id" = String, Path, description = "The end of its address")), responses(
    (status = 200, description = "Where it comes from", body = SnapshotOrigin),
    (status = 404, description = "Unknown or hidden", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn one(Path(id): Path<String>, mut visit: Visit) -> Result<Response, Problem> {
    let id = parse_snapshot_id(&id)?;
    visit.lifetime = Lifetime::Settled;
    let rendering = async {
        let origin = visit.app.db.snapshot_origin(&id).await?;
        let origin = origin.map_err(|why| Problem::absent("snapshot", why))?;
        Ok(visit.app.compute(|| Rendered::json(&origin)).await)
    };
    visit.cached(&format!("snapshot {id}"), rendering.boxed()).await
}
