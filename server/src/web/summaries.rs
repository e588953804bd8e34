//! `/data/summaries.csv`: one row a listed run, made as fast as its reader takes it.

use std::sync::Arc;

use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::{StreamExt, TryStreamExt, stream};
use offsetbench_report::render::{Cell, CsvWriter};
use offsetbench_report::{Summary, Topic, Verdict};

use super::app::{App, Shared};
use super::client::Client;
use super::error::Problem;
use super::rendered::CSV;
use crate::db::SummarisedRun;
use crate::visitor::cores;
use crate::visitor::quota::Charge;
use crate::visitor::secrets::Network;

struct CsvRow {
    run: SummarisedRun,
    summary: Summary,
}

/// A title, and how to fill its cell.
type CsvColumn<T> = (&'static str, fn(&T) -> Cell);

/// The columns about a run, which come before those of its verdicts.
const RUN_COLUMNS: &[CsvColumn<CsvRow>] = &[
    ("id", |row| Cell::text(row.run.id)),
    ("machine", |row| Cell::text(row.run.machine)),
    ("measured_on", |row| Cell::text(&row.run.measured_on)),
    ("uploaded_on", |row| Cell::text(&row.run.uploaded_on)),
    ("counted", |row| Cell::text(row.run.exclusion.is_none())),
    ("not_counted_because", |row| optional(row.run.exclusion.as_ref())),
    ("slug", |row| Cell::text(&row.summary.cpu.slug)),
    ("microarchitecture", |row| optional(row.summary.cpu.microarchitecture.as_ref())),
    ("codename", |row| optional(row.summary.cpu.codename.as_ref())),
    ("brand", |row| optional(row.summary.cpu.brand.as_ref())),
    ("platform", |row| Cell::text(row.summary.cpu.platform.key())),
    ("microcode", |row| optional(row.summary.cpu.microcode)),
    ("erms", |row| Cell::text(row.summary.cpu.erms)),
    ("fsrm", |row| Cell::text(row.summary.cpu.fsrm)),
    ("distro", |row| optional(row.summary.system.distro.as_ref())),
    ("kernel", |row| optional(row.summary.system.kernel.as_ref())),
    ("libc", |row| optional(row.summary.system.libc.as_ref())),
    ("libc_altered", |row| Cell::text(row.summary.system.libc_altered)),
];

/// Each verdict has these, after its own name: `cpu_status`, and so on.
const VERDICT_COLUMNS: &[CsvColumn<Verdict>] = &[
    ("status", |verdict| Cell::text(verdict.status.key())),
    ("cause", |verdict| optional(verdict.cause.map(|cause| cause.key()))),
    ("slowdown", |verdict| Cell::number(verdict.slowdown)),
    ("extent", extent),
];

/// These follow the verdicts, so that the released columns keep their places.
const LATER_COLUMNS: &[CsvColumn<CsvRow>] = &[
    ("cpu_shoulders", |row| shoulders(&row.summary.verdicts.cpu)),
    ("kernel_shoulders", |row| shoulders(&row.summary.verdicts.kernel)),
    ("source", |row| optional(row.run.source.as_ref())),
];

/// What is left to send.
struct Unsent {
    /// Empty only at the end.
    batch: Vec<SummarisedRun>,
    place: Charge,
}

pub(super) async fn stream(
    State(app): Shared,
    client: Client,
) -> Result<impl IntoResponse, Problem> {
    let network = client.network(&app);
    let rest = Unsent {
        place: app.shares.dump(network)?,
        // Before the headers, so that with the database down the answer is a 503.
        batch: app.db.summaries_after(0).await?,
    };
    // An error breaks the connection, so a part never passes for the whole.
    let rows = stream::try_unfold(rest, move |rest| next_rows(app.clone(), network, rest));
    let pieces = stream::once(async { titles() })
        .chain(rows)
        .inspect_err(|error| tracing::warn!(%error, "the summaries were cut short"));
    let headers =
        [(header::CONTENT_TYPE, CSV), (header::CACHE_CONTROL, "public, max-age=0, s-maxage=60")];
    Ok((headers, Body::from_stream(pieces)))
}

async fn next_rows(
    app: Arc<App>,
    network: Network,
    Unsent { batch, place }: Unsent,
) -> Result<Option<(Vec<u8>, Unsent)>> {
    let Some(last) = batch.last().map(|run| run.seq) else { return Ok(None) };
    // A body is sent after its request has ended, so the network has to be named again.
    let rows = cores::on_behalf_of(network, app.compute(move || write_rows(batch))).await?;
    Ok(Some((rows, Unsent { batch: app.db.summaries_after(last).await?, place })))
}

fn titles() -> Result<Vec<u8>> {
    let mut titles: Vec<_> = RUN_COLUMNS.iter().map(|(title, _)| title.to_string()).collect();
    for topic in Topic::ALL {
        titles.extend(VERDICT_COLUMNS.iter().map(|(title, _)| format!("{}_{title}", topic.key())));
    }
    titles.extend(LATER_COLUMNS.iter().map(|(title, _)| title.to_string()));
    Ok(CsvWriter::new(Vec::new(), &titles)?.finish()?)
}

fn write_rows(batch: Vec<SummarisedRun>) -> Result<Vec<u8>> {
    let mut csv = CsvWriter::without_header(Vec::new());
    for run in batch {
        // The index finds an unreadable summary too, and has it derived again.
        let Ok(summary) = serde_json::from_str(&run.summary) else { continue };
        let row = CsvRow { summary, run };
        let mut cells: Vec<_> = RUN_COLUMNS.iter().map(|(_, cell)| cell(&row)).collect();
        for &topic in Topic::ALL {
            let verdict = row.summary.verdicts.on(topic);
            cells.extend(VERDICT_COLUMNS.iter().map(|(_, cell)| cell(verdict)));
        }
        cells.extend(LATER_COLUMNS.iter().map(|(_, cell)| cell(&row)));
        csv.write(&cells)?;
    }
    Ok(csv.finish()?)
}

/// The slow distances or the slow sizes, whichever the verdict has.
fn extent(verdict: &Verdict) -> Cell {
    let windows = verdict.windows.iter().flatten().map(ToString::to_string);
    let sizes = verdict.sizes.iter().flatten().map(ToString::to_string);
    Cell::text(windows.chain(sizes).collect::<Vec<_>>().join(" "))
}

fn shoulders(verdict: &Verdict) -> Cell {
    let each = verdict.shoulders.iter().flatten().map(|shoulder| shoulder.distances.to_string());
    Cell::text(each.collect::<Vec<_>>().join(" "))
}

fn optional(text: Option<impl ToString>) -> Cell {
    text.map_or_else(|| Cell::text(""), Cell::text)
}
