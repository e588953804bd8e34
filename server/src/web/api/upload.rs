//! `POST /api/v1/runs`.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use offsetbench_report::Report;
use offsetbench_report::limits::REPORT_BYTES;
use semver::Version;
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::db::{Absent, NewRun, Sender, Stored};
use crate::document::what_it_added;
use crate::packing::is_same_report;
use crate::visitor::secrets::{Credential, Network};
use crate::web::app::{App, Shared};
use crate::web::body::Received;
use crate::web::client::{Bearer, Client};
use crate::web::error::Problem;
use crate::web::limits;

const LINKABLE: &str = "offsetbench-linkable";

#[derive(Serialize, ToSchema)]
struct Receipt {
    id: Uuid,
    /// The run's page.
    url: String,
    /// Deletes this run, from anywhere.
    delete_token: String,
    /// Present when the operator has hidden the run, its machine or its network.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    hidden: bool,
    /// What the run adds to its stepping's evidence, as a phrase. Absent if it does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    added: Option<String>,
    /// How to update, when `User-Agent` names an older client than this server hands out.
    #[serde(skip_serializing_if = "Option::is_none")]
    update: Option<String>,
}

/// Publish a report
///
/// The body is a report, plain or gzip. The bearer key is a random string that stands for the
/// machine, and is stored hashed. Sending a report again is safe. With the header
/// `Offsetbench-Linkable: 1`, the run's page links the machine's other runs that were sent so.
#[utoipa::path(post, path = "/api/v1/runs", operation_id = "upload_run", request_body = Report, security(("key" = [])), params(
    ("Offsetbench-Linkable" = Option<String>, Header, description = "1 if the volunteer was told that a machine's runs link each other"),
), responses(
    (status = 201, description = "Stored", body = Receipt),
    (status = 200, description = "This key sent this report before", body = Receipt),
    (status = 400, description = "Not JSON", body = Problem, content_type = "application/problem+json"),
    (status = 401, description = "No usable key", body = Problem, content_type = "application/problem+json"),
    (status = 409, description = "Another report has this id", body = Problem, content_type = "application/problem+json"),
    (status = 410, description = "This run was deleted", body = Problem, content_type = "application/problem+json"),
    (status = 413, description = "Too large", body = Problem, content_type = "application/problem+json"),
    (status = 422, description = "A field is wrong", body = Problem, content_type = "application/problem+json"),
    (status = 429, description = "Too many uploads from this network", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn upload(
    State(app): Shared,
    client: Client,
    key: Result<Bearer, Problem>,
    request: Request,
) -> Result<Response, Problem> {
    let linkable = request.headers().get(LINKABLE).is_some_and(|value| value == "1");
    let update = how_to_update(&app, request.headers());
    // Read before any refusal: a client that is still sending would see only a reset connection.
    let body = Received::read(&app, request, REPORT_BYTES).await?;
    let Bearer(key) = key?;
    client.spend(&app, "uploads").await?;
    let network = client.network(&app);
    let (run, token) = app.compute(move || prepare(&body, &key, network, linkable)).await?;

    let id = run.id;
    let status = store(&app, run).await?;
    app.db.leave_proxys_network(id, &client.networks_of_proxy(&app), network).await?;
    app.catalog.note_write();
    tracing::info!(run = %id, new = status == StatusCode::CREATED, "upload");
    let receipt = Receipt {
        id,
        url: format!("{}/runs/{id}", app.public_url),
        delete_token: token.reveal(),
        hidden: app.db.summaries(&[id]).await?.is_empty(),
        added: added(&app, id).await,
        update,
    };
    Ok((status, [(header::LOCATION, receipt.url.clone())], Json(receipt)).into_response())
}

/// The run is stored whatever happens here, so a failure or a long wait only leaves the phrase out.
async fn added(app: &App, id: Uuid) -> Option<String> {
    let phrase = async {
        app.catalog.sync().await.ok()?;
        app.catalog.read(move |index| what_it_added(index, id)).await
    };
    timeout(limits::ANSWER_TIME / 2, phrase).await.ok()?
}

/// Gives the run as it is to be stored, and its delete token.
fn prepare(
    body: &Received,
    key: &Credential,
    network: Network,
    linkable: bool,
) -> Result<(NewRun, Credential), Problem> {
    let report = Report::from_json(&body.inflated()?)?;
    let token = key.delete_token(report.id);
    let sender = Sender {
        key: key.hash(),
        token: token.hash(),
        network,
        linkable,
        source: None,
        machine: None,
        uploaded_on: None,
    };
    Ok((NewRun::of(&report, sender)?, token))
}

async fn store(app: &App, run: NewRun) -> Result<StatusCode, Problem> {
    let conflict = || {
        Problem::in_field(StatusCode::CONFLICT, "id", "another report, or another key, has this id")
    };
    let earlier = match app.db.store(&run).await? {
        Stored::New => return Ok(StatusCode::CREATED),
        Stored::Before { report, by_same_key: true } => report,
        Stored::Before { by_same_key: false, .. } => return Err(conflict()),
        Stored::Deleted => return Err(Problem::absent("run", Absent::Deleted)),
    };
    let NewRun { id, report, sender, .. } = run;
    if !app.compute(move || is_same_report(&earlier, &report)).await {
        return Err(conflict());
    }
    if sender.linkable {
        app.db.mark_linkable(id).await?;
    }
    Ok(StatusCode::OK)
}

/// The server and the client that it hands out have one version.
fn how_to_update(app: &App, headers: &HeaderMap) -> Option<String> {
    let agent = headers.get(header::USER_AGENT)?.to_str().ok()?;
    let theirs: Version = agent.strip_prefix("offsetbench/")?.split(' ').next()?.parse().ok()?;
    let ours: Version = env!("CARGO_PKG_VERSION").parse().ok()?;
    let site = &app.public_url;
    (theirs < ours && app.installer.obstacle().is_none())
        .then(|| format!("offsetbench {ours} is out. To update: curl -fsSL {site}/install.sh | sh"))
}
