//! The columns of `/data/summaries.csv`, which has one row a listed run.

use anyhow::Result;
use offsetbench_report::render::{Cell, CsvWriter};
use offsetbench_report::{Summary, Topic, Verdict};

use crate::db::PublicRun;

/// A title, and how to fill its cell.
type RunColumn = (&'static str, fn(&PublicRun, &Summary) -> Cell);
type VerdictColumn = (&'static str, fn(&Verdict) -> Cell);

/// The columns about a run, which come before those of its verdicts.
const RUN_COLUMNS: &[RunColumn] = &[
    ("id", |run, _| Cell::text(run.id)),
    ("machine", |run, _| Cell::text(run.machine)),
    ("measured_on", |run, _| Cell::text(&run.measured_on)),
    ("uploaded_on", |run, _| Cell::text(&run.uploaded_on)),
    ("counted", |run, _| Cell::text(run.exclusion.is_none())),
    ("not_counted_because", |run, _| optional(run.exclusion.as_ref())),
    ("slug", |_, summary| Cell::text(&summary.cpu.slug)),
    ("microarchitecture", |_, summary| optional(summary.cpu.microarchitecture.as_ref())),
    ("codename", |_, summary| optional(summary.cpu.codename.as_ref())),
    ("brand", |_, summary| optional(summary.cpu.brand.as_ref())),
    ("platform", |_, summary| Cell::text(summary.cpu.platform.key())),
    ("microcode", |_, summary| optional(summary.cpu.microcode)),
    ("erms", |_, summary| Cell::text(summary.cpu.erms)),
    ("fsrm", |_, summary| Cell::text(summary.cpu.fsrm)),
    ("distro", |_, summary| optional(summary.system.distro.as_ref())),
    ("kernel", |_, summary| optional(summary.system.kernel.as_ref())),
    ("libc", |_, summary| optional(summary.system.libc.as_ref())),
    ("libc_altered", |_, summary| Cell::text(summary.system.libc_altered)),
];

/// Each verdict has these, after its own name: `cpu_status`, and so on.
const VERDICT_COLUMNS: &[VerdictColumn] = &[
    ("status", |verdict| Cell::text(verdict.status.key())),
    ("cause", |verdict| optional(verdict.cause.map(|cause| cause.key()))),
    ("slowdown", |verdict| Cell::number(verdict.slowdown)),
    ("extent", extent),
];

/// These follow the verdicts, so that the released columns keep their places.
const LATER_COLUMNS: &[RunColumn] = &[
    ("cpu_shoulders", |_, summary| shoulders(&summary.verdicts.cpu)),
    ("kernel_shoulders", |_, summary| shoulders(&summary.verdicts.kernel)),
    ("source", |run, _| optional(run.source.as_ref())),
];

pub(super) fn titles() -> Result<Vec<u8>> {
    let mut titles: Vec<_> = RUN_COLUMNS.iter().map(|(title, _)| title.to_string()).collect();
    for topic in Topic::ALL {
        titles.extend(VERDICT_COLUMNS.iter().map(|(title, _)| format!("{}_{title}", topic.key())));
    }
    titles.extend(LATER_COLUMNS.iter().map(|(title, _)| title.to_string()));
    Ok(CsvWriter::new(Vec::new(), &titles)?.finish()?)
}

pub(super) fn row(run: &PublicRun) -> Result<Vec<u8>> {
    let summary: Summary = serde_json::from_str(&run.summary)?;
    let mut cells: Vec<_> = RUN_COLUMNS.iter().map(|(_, cell)| cell(run, &summary)).collect();
    for &topic in Topic::ALL {
        cells.extend(VERDICT_COLUMNS.iter().map(|(_, cell)| cell(summary.verdicts.on(topic))));
    }
    cells.extend(LATER_COLUMNS.iter().map(|(_, cell)| cell(run, &summary)));
    let mut csv = CsvWriter::without_header(Vec::new());
    csv.write(&cells)?;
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
