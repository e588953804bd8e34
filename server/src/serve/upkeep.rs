//! What a server does besides answering.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tracing::warn;

use crate::catalog::{news, rederive};
use crate::db::Db;
use crate::takedown::Takedown;
use crate::web::App;

const SECOND: Duration = Duration::from_secs(1);
const MINUTE: Duration = Duration::from_secs(60);

pub(super) fn start(app: &Arc<App>) {
    tokio::spawn(rederive::keep_current(app.db.clone(), app.cores.clone()));
    tokio::spawn(log_moderation(app.db.clone()));
    tokio::spawn(news::keep_announcing(app.db.clone(), app.catalog.clone()));
    tokio::spawn(keep_house(app.clone()));
}

/// `hide` and `restore` run in a process of their own, whose output nobody keeps.
async fn log_moderation(db: Db) {
    let mut was_failing = false;
    loop {
        let outcome = db.pass_on_moderation(Takedown::log).await;
        if !was_failing && let Err(error) = &outcome {
            warn!(%error, "cannot log hides and restores");
        }
        was_failing = outcome.is_err();
        sleep(SECOND).await;
    }
}

async fn keep_house(app: Arc<App>) {
    loop {
        // Following the log while idle spares the next visitor a full reload.
        if let Err(error) = app.catalog.sync().await.and(app.db.prune().await) {
            warn!(%error, "housekeeping failed");
        }
        sleep(MINUTE).await;
    }
}
