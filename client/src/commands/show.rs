use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use offsetbench_report::{Report, Summary, limits, render};

use crate::cli::ShowFormat;
use crate::terminal;

pub(super) fn show(file: &Path, format: ShowFormat) -> Result<()> {
    print(&read(file)?, format)
}

pub(super) fn read(file: &Path) -> Result<Report> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(limits::REPORT_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    Report::from_json(&bytes).with_context(|| file.display().to_string())
}

pub(super) fn print(report: &Report, format: ShowFormat) -> Result<()> {
    terminal::print(&match format {
        ShowFormat::Text => terminal::result(report, terminal::Style::of_stdout()),
        ShowFormat::Json => serde_json::to_string_pretty(&Summary::of(report))? + "\n",
        ShowFormat::Csv => render::measurements_csv(report),
        ShowFormat::Benchtest => render::benchtest_json(report)
            .context("this report has no size ladder; that comes from the memcpy suite")?,
    })
}
