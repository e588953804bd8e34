//! `/data/runs.jsonl.gz` and `/data/summaries.csv`: every listed run, made as fast as its reader
//! takes it.

use std::collections::VecDeque;
use std::io::Write;
use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{TryStreamExt, stream};
use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::app::{App, Shared};
use super::client::Client;
use super::error::Problem;
use super::rendered::{CSV, Lifetime};
use super::summaries;
use crate::db::{DbError, PublicRun};
use crate::packing::unpack_report;
use crate::visitor::cores;
use crate::visitor::quota::Charge;

/// A piece ends with the run that takes it past this many bytes of text.
const PIECE_BYTES: usize = 1 << 20;

#[derive(Serialize)]
struct DumpLine<'a> {
    id: Uuid,
    machine: Uuid,
    uploaded_on: &'a str,
    source: Option<&'a str>,
    counted: bool,
    not_counted_because: Option<&'a str>,
    summary: &'a RawValue,
    report: &'a RawValue,
}

/// Each holds the bytes that are written and not yet sent.
enum Output {
    Dump(Box<GzEncoder<Vec<u8>>>),
    Summaries(Vec<u8>),
}

struct Export {
    output: Output,
    /// Fetched and not yet written. Empty only at the end.
    waiting: VecDeque<PublicRun>,
    last_written: i64,
    _place: Charge,
}

pub(super) async fn dump(State(app): Shared, client: Client) -> Result<Response, Problem> {
    let gzip = GzEncoder::new(Vec::new(), Compression::new(2));
    send(app, client, "application/gzip", Output::Dump(Box::new(gzip))).await
}

pub(super) async fn summaries(State(app): Shared, client: Client) -> Result<Response, Problem> {
    let titles = summaries::titles().map_err(Problem::internal)?;
    send(app, client, CSV, Output::Summaries(titles)).await
}

async fn send(
    app: Arc<App>,
    client: Client,
    content_type: &str,
    output: Output,
) -> Result<Response, Problem> {
    let network = client.network(&app);
    let place = app.shares.dumps.take(network, 1);
    let _place = place.map_err(|exhausted| Problem::from(exhausted).retry_after(60))?;
    let mut export = Export { output, waiting: VecDeque::new(), last_written: 0, _place };
    // Before the headers, so that with the database down the answer is a 503.
    export.fetch(&app).await?;
    // A body is sent after its request has ended, so the network has to be named again.
    let next = move |export| cores::on_behalf_of(network, next_piece(app.clone(), export));
    // An error breaks the connection, so a part never passes for the whole.
    let pieces = stream::try_unfold(Some(export), next)
        .inspect_err(|error| tracing::warn!(%error, "a dump was cut short"));
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, Lifetime::Live.cache_control()),
    ];
    Ok((headers, Body::from_stream(pieces)).into_response())
}

/// The next bytes and what remains, or `None` after the last.
async fn next_piece(
    app: Arc<App>,
    export: Option<Export>,
) -> Result<Option<(Vec<u8>, Option<Export>)>> {
    let Some(mut export) = export else { return Ok(None) };
    if export.waiting.is_empty() {
        let rest = match export.output {
            Output::Dump(gzip) => gzip.finish()?,
            Output::Summaries(bytes) => bytes,
        };
        return Ok(Some((rest, None)));
    }
    let piece = app.compute(|| export.write_piece(&app)).await?;
    export.fetch(&app).await?;
    Ok(Some((piece, Some(export))))
}

impl Export {
    async fn fetch(&mut self, app: &App) -> Result<(), DbError> {
        if self.waiting.is_empty() {
            let with_reports = matches!(self.output, Output::Dump(_));
            self.waiting = app.db.runs_after(self.last_written, with_reports).await?.into();
        }
        Ok(())
    }

    /// A run that cannot be read is left out.
    fn write_piece(&mut self, app: &App) -> Result<Vec<u8>> {
        let mut written = 0;
        while written < PIECE_BYTES
            && let Some(run) = self.waiting.pop_front()
        {
            self.last_written = run.seq;
            let (line, output): (_, &mut dyn Write) = match &mut self.output {
                Output::Dump(gzip) => (dump_line(&run), gzip),
                Output::Summaries(bytes) => (summaries::row(&run), bytes),
            };
            match line {
                Ok(line) => {
                    output.write_all(&line)?;
                    written += line.len();
                }
                Err(_) => app.db.note_damaged(run.id),
            }
        }
        Ok(match &mut self.output {
            Output::Dump(gzip) => gzip.flush().map(|()| take(gzip.get_mut()))?,
            Output::Summaries(bytes) => take(bytes),
        })
    }
}

fn dump_line(run: &PublicRun) -> Result<Vec<u8>> {
    let report = unpack_report(&run.report)?;
    let mut line = serde_json::to_vec(&DumpLine {
        id: run.id,
        machine: run.machine,
        uploaded_on: &run.uploaded_on,
        source: run.source.as_deref(),
        counted: run.exclusion.is_none(),
        not_counted_because: run.exclusion.as_deref(),
        summary: serde_json::from_str(&run.summary)?,
        report: serde_json::from_slice(&report)?,
    })?;
    line.push(b'\n');
    Ok(line)
}
