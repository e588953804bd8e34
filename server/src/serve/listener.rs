//! Accepts connections until told to stop, then lets the requests in flight finish.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::connection::Connections;
use super::merging::Merging;
use super::upkeep;
use crate::config::{Config, patience};
use crate::db::Db;
use crate::web::{self, App, limits};
use crate::withdrawal::Keeper;

pub(crate) async fn serve(db: Db, withdrawals: &Path, config: Config) -> Result<()> {
    let files = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: files, maximum: files }).ok();
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let listener = bind(config.listen).await?;
    let address = listener.local_addr()?;
    let keeper = Keeper::open(&db, withdrawals).await?;
    let merging = Merging::start(db.clone(), keeper.clone(), config.reference_runs).await?;
    let app = App::start(db, keeper, config, address).await?;
    upkeep::start(&app, merging).await;
    serve_metrics(&app).await?;
    warn_if_anonymous(&app);
    info!(port = address.port(), url = %app.public_url, "listening");

    let connections = Connections::new(app.clone());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        };
        let Ok((socket, peer)) = accepted.inspect_err(|error| warn!(%error, "cannot accept"))
        else {
            // Out of file descriptors, most likely.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        connections.admit(socket, peer);
    }
    drop(listener);
    info!("finishing the requests in flight");
    timeout(patience::for_body() + limits::ANSWER_TIME, connections.close()).await.ok();
    Ok(())
}

async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

async fn serve_metrics(app: &Arc<App>) -> Result<()> {
    let Some(address) = app.config.metrics_listen else { return Ok(()) };
    let listener = bind(address).await?;
    info!(metrics_port = listener.local_addr()?.port(), "serving metrics");
    tokio::spawn(axum::serve(listener, web::metrics_router(app.clone())).into_future());
    Ok(())
}

/// Visitors are asked to pipe this site into a shell, so they should know whose it is.
fn warn_if_anonymous(app: &App) {
    let is_public = !app.public_url.is_loopback() || !app.config.listen.ip().is_loopback();
    let missing = app.config.operator.missing_flags();
    if is_public && !missing.is_empty() {
        warn!("this public site does not say who runs it; set {}", missing.join(", "));
    }
}
