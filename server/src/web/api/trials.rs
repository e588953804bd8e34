//! `/api/v1/trials/{id}`.

use axum::extract::Path;
use axum::response::Response;
use offsetbench_report::cpu::Platform;
use offsetbench_report::trial::{Case, Change, Matchup, TrialId};
use serde::Serialize;
use utoipa::ToSchema;

use crate::cohort::{Finding, Index, PooledCase, Share, TrialResults, TrialRow};
use crate::web::address::{no_such_trial, parse_trial_id};
use crate::web::error::Problem;
use crate::web::rendered::Rendered;
use crate::web::visit::Visit;

#[derive(Serialize, ToSchema)]
struct PooledTrial {
    id: TrialId,
    #[serde(flatten)]
    matchup: Matchup,
    /// What a volunteer runs to join.
    command: String,
    machines: usize,
    networks: usize,
    /// Public runs of this trial that are in no row.
    uncounted_runs: usize,
    /// NEW's speed over OLD's in the worst case on any CPU. Null where no case is slower or mixed.
    worst_loss: Option<f64>,
    /// One for each stepping and platform, or several where libc builds disagree.
    rows: Vec<PooledRow>,
    /// The slugs of the families that nobody has tried.
    untried_families: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct PooledRow {
    /// The stepping's.
    slug: String,
    family: String,
    platform: Platform,
    /// The builds of these machines. Empty unless a side is `libc`.
    libc: Vec<String>,
    machines: usize,
    networks: usize,
    cells: Vec<PooledCell>,
}

#[derive(Serialize, ToSchema)]
struct PooledCell {
    #[serde(flatten)]
    case: Case,
    /// `faster`, `slower`, `same`, `unclear` or `mixed`, by one vote a network.
    change: &'static str,
    /// NEW's speed over OLD's, as the median of the networks with that change. Null when mixed.
    ratio: Option<f64>,
    /// Each change that some machine found.
    results: Vec<CellResult>,
}

#[derive(Serialize, ToSchema)]
struct CellResult {
    change: Change,
    ratio: f64,
    machines: usize,
    networks: usize,
}

/// Get a trial
///
/// The runs of one trial, pooled for each stepping and platform. Its id is in the summary of each
/// of those runs.
#[utoipa::path(get, path = "/api/v1/trials/{id}", operation_id = "get_trial", params(("id" = String, Path)), responses(
    (status = 200, description = "The trial's results", body = PooledTrial),
    (status = 404, description = "No public run has this trial", body = Problem, content_type = "application/problem+json"),
))]
pub(super) async fn one(Path(id): Path<String>, visit: Visit) -> Result<Response, Problem> {
    let id = parse_trial_id(&id)?;
    let render = move |index: &Index| {
        let trial = TrialResults::find(index, id).ok_or_else(no_such_trial)?;
        Ok(Rendered::json(&PooledTrial::from(trial)))
    };
    visit.of_index(&format!("trial {id}"), render).await
}

impl From<TrialResults> for PooledTrial {
    fn from(trial: TrialResults) -> Self {
        let worst_loss = Finding::largest(&trial.rows, Change::Slower);
        Self {
            id: trial.matchup.id(),
            command: trial.matchup.command(trial.sizes),
            machines: trial.support.machines,
            networks: trial.support.networks,
            uncounted_runs: trial.uncounted_runs,
            worst_loss: worst_loss.map(|worst| worst.result.ratio()),
            rows: trial.rows.iter().map(PooledRow::from).collect(),
            untried_families: trial.untried_families,
            matchup: trial.matchup,
        }
    }
}

impl From<&TrialRow> for PooledRow {
    fn from(row: &TrialRow) -> Self {
        Self {
            slug: row.signature.to_string(),
            family: row.signature.family_slug(),
            platform: row.platform,
            libc: row.builds.clone(),
            machines: row.support.machines,
            networks: row.support.networks,
            cells: row.cases.iter().map(PooledCell::from).collect(),
        }
    }
}

impl From<&PooledCase> for PooledCell {
    fn from(pooled: &PooledCase) -> Self {
        let result = |share: &Share<Change>| CellResult {
            change: share.value,
            ratio: share.ratio(),
            machines: share.support.machines,
            networks: share.support.networks,
        };
        Self {
            case: pooled.case,
            change: pooled.outcome(),
            ratio: pooled.claim.leader().map(Share::ratio),
            results: pooled.claim.shares.iter().map(result).collect(),
        }
    }
}
