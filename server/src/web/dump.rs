//! `/data/runs.jsonl.gz`: every listed run, streamed a batch at a time.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::stream;
use serde_json::json;
use tokio::sync::mpsc::{self, Sender};

use super::error::Problem;
use super::{App, Shared};
use crate::db::PublicRun;
use crate::derive::unpack;

/// A reader that takes nothing for this long gives up its place.
const PATIENCE: Duration = Duration::from_secs(60);

/// `None` marks the end. Without it the download fails, so a part never passes for the whole.
type Piece = Option<Vec<u8>>;

pub(super) async fn stream(State(app): Shared) -> Result<impl IntoResponse, Problem> {
    let place = app.dumps.clone().try_acquire_owned();
    let place = place
        .map_err(|_| Problem::unavailable("too many dumps are being downloaded").retry_after(60))?;
    let first = app.db.runs_after(0).await?;
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        if let Err(error) = produce(app, first, sender).await {
            tracing::warn!(%error, "a dump was cut short");
        }
        drop(place);
    });
    let pieces = stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|piece| match piece {
            Some(piece) => piece.map(Ok),
            None => Some(Err(io::Error::other("the dump was cut short"))),
        })
    });
    let headers = [
        (header::CONTENT_TYPE, "application/gzip"),
        (header::CACHE_CONTROL, "public, max-age=0, s-maxage=600"),
    ];
    Ok((headers, Body::from_stream(pieces)))
}

async fn produce(app: Arc<App>, mut batch: Vec<PublicRun>, sender: Sender<Piece>) -> Result<()> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
    while let Some(after) = batch.last().map(|run| run.seq) {
        gzip = app
            .compute(move || {
                batch.iter().try_for_each(|run| write_line(&mut gzip, run)).map(|()| gzip)
            })
            .await?;
        sender.send_timeout(Some(std::mem::take(gzip.get_mut())), PATIENCE).await?;
        batch = app.db.runs_after(after).await?;
    }
    sender.send_timeout(Some(gzip.finish()?), PATIENCE).await?;
    Ok(sender.send_timeout(None, PATIENCE).await?)
}

/// The summary and the report are JSON already.
fn write_line(out: &mut impl Write, run: &PublicRun) -> Result<()> {
    let PublicRun { id, machine, uploaded_on, exclusion, summary, report, .. } = run;
    let head = format!(
        r#"{{"id":"{id}","machine":"{machine}","uploaded_on":"{uploaded_on}","counted":{},"not_counted_because":{},"summary":{summary},"report":"#,
        exclusion.is_none(),
        json!(exclusion)
    );
    [head.as_bytes(), &unpack(report)?, b"}\n"]
        .into_iter()
        .try_for_each(|part| Ok(out.write_all(part)?))
}
