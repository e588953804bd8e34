//! `offsetbench show`: one report in full, or many as a table.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Summary, printable, render};

use super::last_run::last_saved;
use super::report_file;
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
    /// Reports, or a site's dump. Several give one row each [default: the last run]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
    /// One row for each CPU and libc build
    #[arg(long)]
    group: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum OutputFormat {
    /// The verdicts in words
    #[default]
    Text,
    /// The summary
    Json,
    /// Every figure of one report, or the rows of several
    Csv,
    /// For glibc's compare_strings.py: a column for each routine, or for each of several reports
    Benchtest,
}

pub(crate) fn execute(options: &ShowOptions, state: &State) -> Result<()> {
    let files = match options.files.as_slice() {
        [] => &[last_saved(state)?],
        named => named,
    };
    if let Some(shown) = super::check::show(files, options.format) {
        return shown;
    }
    if let [file] = files
        && !options.group
    {
        // A dump of a single line is one report too.
        match report_file::read(file) {
            Ok(report) => return print(&report, options.format, known_server(state).as_ref()),
            Err(_) if report_file::is_dump(file) => {}
            Err(error) => return Err(error),
        }
    }
    match (options.format, options.group) {
        (OutputFormat::Benchtest, false) => print_benchtest_of_runs(files),
        _ => show_fleet(files, options),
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

fn print_benchtest_of_runs(files: &[PathBuf]) -> Result<()> {
    let reports = report_file::read_all(files)?;
    let runs: Vec<_> =
        reports.iter().map(|(name, report)| (printable(name), Analysis::of(report))).collect();
    let json = render::benchtest_json_of_runs(&runs)
        .context("these reports have no timing of libc in common")?;
    terminal::print(&json)
}

fn show_fleet(files: &[PathBuf], options: &ShowOptions) -> Result<()> {
    let render: fn(&[Host]) -> String = match (options.format, options.group) {
        (OutputFormat::Text, false) => fleet::hosts_text,
        (OutputFormat::Csv, false) => fleet::hosts_csv,
        (OutputFormat::Json, false) => fleet::hosts_json,
        (OutputFormat::Text, true) => fleet::groups_text,
        (OutputFormat::Csv, true) => fleet::groups_csv,
        (OutputFormat::Json, true) => fleet::groups_json,
        (OutputFormat::Benchtest, _) => {
            bail!(Usage("--format benchtest takes no --group".into()))
        }
    };
    let mut hosts = Vec::new();
    let mut unreadable = 0;
    for host in read_in_parallel(files) {
        match host {
            Ok(host) => hosts.push(host),
            Err(error) => {
                tell(&format!("offsetbench: {error:#}"));
                unreadable += 1;
            }
        }
    }
    terminal::print(&render(&hosts))?;
    if unreadable > 0 {
        bail!("{unreadable} of {} reports could not be read", unreadable + hosts.len());
    }
    Ok(())
}

/// In the order of `files`.
fn read_in_parallel(files: &[PathBuf]) -> Vec<Result<Host>> {
    let readers = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_READERS);
    thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(readers));
        let readers: Vec<_> = shares.map(|share| scope.spawn(|| read_hosts(share))).collect();
        readers.into_iter().flat_map(|reader| reader.join().expect("no reader panics")).collect()
    })
}

fn read_hosts(files: &[PathBuf]) -> Vec<Result<Host>> {
    let mut hosts = Vec::new();
    for file in files {
        report_file::read_each(file, |name, report| {
            hosts.push(report.map(|report| Host::of(name, &report)));
        });
    }
    hosts
}
