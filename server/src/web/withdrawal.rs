//! An owner takes runs back, through the API or a form.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::http::StatusCode;
use uuid::Uuid;

use super::app::App;
use super::error::Problem;
use crate::db::{Absent, Withdrawals};
use crate::visitor::secrets::Credential;

/// With the key that uploaded the run, or its token.
pub(super) async fn withdraw(
    app: &Arc<App>,
    id: Uuid,
    credential: &Credential,
) -> Result<(), Problem> {
    let allowed = app.db.may_delete(id, &credential.hash()).await?;
    if allowed == Some(false) {
        let detail = "that is neither this run's token nor its key";
        return Err(Problem::new(StatusCode::FORBIDDEN, detail));
    }
    if allowed == Some(true) && erase(app, vec![id]).await?.contains(&id) {
        return Ok(());
    }
    Err(match app.db.why_absent(id).await? {
        Absent::Deleted => Problem::absent("run", Absent::Deleted),
        Absent::Unknown | Absent::Hidden => Problem::absent("run", Absent::Unknown),
    })
}

/// Everything that this key uploaded. Gives the runs' ids.
pub(super) async fn withdraw_all(app: &Arc<App>, key: &Credential) -> Result<Vec<Uuid>, Problem> {
    let owned = app.db.runs_of_key(&key.hash()).await?;
    if owned.is_empty() { Ok(owned) } else { erase(app, owned).await }
}

/// In a task of its own, so that a visitor who leaves cannot stop it halfway.
async fn erase(app: &Arc<App>, ids: Vec<Uuid>) -> Result<Vec<Uuid>, Problem> {
    let (app, ids) = (app.clone(), BTreeSet::from_iter(ids));
    let task = tokio::spawn(async move {
        let mut erased = app.keeper.withdraw(Withdrawals::of(ids.clone(), []), "").await?.erased;
        // The record may also have had a deletion that a crash kept from the database.
        erased.retain(|run| ids.contains(run));
        app.catalog.note_write();
        for run in &erased {
            tracing::info!(%run, "deletion");
        }
        Ok(erased)
    });
    task.await.map_err(Problem::internal)?
}
