//! `offsetbench show`: one report in full, or many as a table.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Summary, printable, render};

use super::check::{self, CheckFindings};
use super::last_run::last_saved;
use super::output_format::OutputFormat;
use super::report_file::{self, Saved};
use super::site::known_server;
use super::usage::Usage;
use crate::fleet::{self, Host};
use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{self, Detail, Style, tell};

/// Each holds one report in memory at a time.
const MOST_READERS: usize = 4;

#[derive(Args)]
pub(crate) struct ShowOptions {
    /// Reports, a site's dump, or findings of `check`. Several give one row each [default: the last run]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// One row for each CPU and libc build
    #[arg(long)]
    group: bool,
}

pub(crate) fn execute(options: &ShowOptions, state: &State) -> Result<()> {
    let files = match options.files.as_slice() {
        [] => &[last_saved(state)?],
        named => named,
    };
    if matches!(options.format, OutputFormat::Benchtest) && options.group {
        bail!(Usage("--format benchtest takes no --group".into()));
    }
    if matches!(options.format, OutputFormat::Benchtest) {
        return print_benchtest(files);
    }
    let ([file], false) = (files, options.group) else {
        return show_rows(read_in_parallel(files), options);
    };
    // A file may hold one thing, which is shown in full, or many, which are each cut down to a row.
    let (mut latest, mut rows) = (None, Vec::new());
    report_file::read_each(file, |name, saved| {
        rows.extend(latest.replace((name, saved)).map(|(name, saved)| Row::of(name, saved)));
    });
    let (name, saved) = latest.context("the file is empty")?;
    if !rows.is_empty() {
        rows.push(Row::of(name, saved));
        return show_rows(rows, options);
    }
    match saved? {
        Saved::Report(report) => print(&report, options.format, known_server(state).as_ref()),
        Saved::Findings(findings) => check::show_one((name, *findings), options.format),
    }
}

/// The text links to the pages of `site`, if one is known.
pub(super) fn print(report: &Report, format: OutputFormat, site: Option<&ServerUrl>) -> Result<()> {
    match format {
        OutputFormat::Text => {
            let (analysis, site) = (Analysis::of(report), site.map(ServerUrl::as_str));
            terminal::print(&terminal::result(&analysis, Detail::Whole, site, Style::of_stdout()))
        }
        OutputFormat::Json => {
            terminal::print(&(serde_json::to_string_pretty(&Summary::of(report))? + "\n"))
        }
        OutputFormat::Csv => {
            terminal::stream(|stdout| render::write_measurements_csv(report, stdout))
        }
        OutputFormat::Benchtest => {
            let json = render::benchtest_json(&Analysis::of(report))
                .context("this report has no size ladder; that comes from the memcpy suite")?;
            terminal::print(&json)
        }
    }
}

fn print_benchtest(files: &[PathBuf]) -> Result<()> {
    let reports = report_file::read_all(files)?;
    if let [(_, report)] = reports.as_slice() {
        return print(report, OutputFormat::Benchtest, None);
    }
    let runs: Vec<_> =
        reports.iter().map(|(name, report)| (printable(name), Analysis::of(report))).collect();
    let json = render::benchtest_json_of_runs(&runs)
        .context("these reports have no timing of libc in common")?;
    terminal::print(&json)
}

enum Row {
    Host(Box<Host>),
    Findings(String, Box<CheckFindings>),
    Unreadable(anyhow::Error),
}

impl Row {
    fn of(name: String, saved: Result<Saved>) -> Self {
        match saved {
            Ok(Saved::Report(report)) => Self::Host(Box::new(Host::of(name, &report))),
            Ok(Saved::Findings(findings)) => Self::Findings(name, findings),
            Err(error) => Self::Unreadable(error),
        }
    }
}

/// Reports get one table, and findings of `check` another.
fn show_rows(rows: Vec<Row>, options: &ShowOptions) -> Result<()> {
    let (all, mut hosts, mut findings) = (rows.len(), Vec::new(), Vec::new());
    for row in rows {
        match row {
            Row::Host(host) => hosts.push(*host),
            Row::Findings(name, found) => findings.push((name, *found)),
            Row::Unreadable(error) => tell(&format!("offsetbench: {error:#}")),
        }
    }
    if let (Some((name, _)), false) = (findings.first(), hosts.is_empty())
        && !matches!(options.format, OutputFormat::Text)
    {
        bail!(Usage(format!(
            "{name} holds findings of `check`, which this format cannot mix with reports"
        )));
    }
    if !hosts.is_empty() || findings.is_empty() {
        terminal::print(&match (options.format, options.group) {
            (OutputFormat::Csv, false) => fleet::hosts_csv(&hosts),
            (OutputFormat::Csv, true) => fleet::groups_csv(&hosts),
            (OutputFormat::Json, false) => fleet::hosts_json(&hosts),
            (OutputFormat::Json, true) => fleet::groups_json(&hosts),
            (OutputFormat::Text | OutputFormat::Benchtest, false) => fleet::hosts_text(&hosts),
            (OutputFormat::Text | OutputFormat::Benchtest, true) => fleet::groups_text(&hosts),
        })?;
    }
    if !findings.is_empty() {
        check::show_many(&findings, options.format)?;
    }
    let unreadable = all - hosts.len() - findings.len();
    ensure!(unreadable == 0, "{unreadable} of {all} reports could not be read");
    Ok(())
}

/// In the order of `files`.
fn read_in_parallel(files: &[PathBuf]) -> Vec<Row> {
    let readers = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_READERS);
    thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(readers));
        let readers: Vec<_> = shares.map(|share| scope.spawn(|| read_rows(share))).collect();
        readers.into_iter().flat_map(|reader| reader.join().expect("no reader panics")).collect()
    })
}

fn read_rows(files: &[PathBuf]) -> Vec<Row> {
    let mut rows = Vec::new();
    for file in files {
        report_file::read_each(file, |name, saved| rows.push(Row::of(name, saved)));
    }
    rows
}
