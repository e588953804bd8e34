//! `/data/runs.jsonl.gz`: every listed run, made as fast as its reader takes it.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{TryStreamExt, stream};
use serde::Serialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::app::{App, Shared};
use super::client::Client;
use super::error::Problem;
use crate::db::PublicRun;
use crate::packing::unpack_report;
use crate::visitor::cores;
use crate::visitor::quota::Charge;
use crate::visitor::secrets::Network;

/// A piece ends with the run that takes it past this many bytes of JSON.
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

struct Dump {
    gzip: GzEncoder<Vec<u8>>,
    /// Fetched and not yet written. Empty only at the end.
    waiting: VecDeque<PublicRun>,
    last_written: i64,
    /// Left out of the last piece.
    unreadable: Vec<(Uuid, anyhow::Error)>,
    _place: Charge,
}

pub(super) async fn stream(
    State(app): Shared,
    client: Client,
) -> Result<impl IntoResponse, Problem> {
    let network = client.network(&app);
    let dump = Dump {
        _place: app.shares.dump(network)?,
        gzip: GzEncoder::new(Vec::new(), Compression::new(2)),
        // Before the headers, so that with the database down the answer is a 503.
        waiting: app.db.runs_after(0).await?.into(),
        last_written: 0,
        unreadable: Vec::new(),
    };
    // An error breaks the connection, so a part never passes for the whole.
    let pieces = stream::try_unfold(Some(dump), move |dump| next_piece(app.clone(), network, dump))
        .inspect_err(|error| tracing::warn!(%error, "a dump was cut short"));
    let headers = [
        (header::CONTENT_TYPE, "application/gzip"),
        (header::CACHE_CONTROL, "public, max-age=0, s-maxage=60"),
    ];
    Ok((headers, Body::from_stream(pieces)))
}

/// The next bytes and what remains, or `None` after the last.
async fn next_piece(
    app: Arc<App>,
    network: Network,
    dump: Option<Dump>,
) -> Result<Option<(Vec<u8>, Option<Dump>)>> {
    let Some(mut dump) = dump else { return Ok(None) };
    if dump.waiting.is_empty() {
        return Ok(Some((dump.gzip.finish()?, None)));
    }
    // A body is sent after its request has ended, so the network has to be named again.
    let write = app.compute(move || dump.write_piece().map(|()| dump));
    let mut dump = cores::on_behalf_of(network, write).await?;
    for (id, cause) in std::mem::take(&mut dump.unreadable) {
        app.db.note_unreadable(id, &cause).await?;
    }
    if dump.waiting.is_empty() {
        dump.waiting = app.db.runs_after(dump.last_written).await?.into();
    }
    Ok(Some((std::mem::take(dump.gzip.get_mut()), Some(dump))))
}

impl Dump {
    fn write_piece(&mut self) -> Result<()> {
        let mut written = 0;
        while written < PIECE_BYTES
            && let Some(run) = self.waiting.pop_front()
        {
            self.last_written = run.seq;
            match line_of(&run) {
                Ok(line) => {
                    self.gzip.write_all(&line)?;
                    written += line.len();
                }
                Err(cause) => self.unreadable.push((run.id, cause)),
            }
        }
        Ok(self.gzip.flush()?)
    }
}

fn line_of(run: &PublicRun) -> Result<Vec<u8>> {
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
