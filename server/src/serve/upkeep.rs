//! What a server does besides answering.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;
use tracing::warn;

use crate::catalog::{news, rederive};
use crate::web::App;

const MINUTE: Duration = Duration::from_secs(60);

pub(super) fn start(app: &Arc<App>) {
    tokio::spawn(rederive::keep_current(app.db.clone(), app.cores.clone()));
    tokio::spawn(news::keep_announcing(app.db.clone(), app.catalog.clone()));
    tokio::spawn(keep_house(app.clone()));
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
