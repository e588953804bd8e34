//! `offsetbench run`: measures, saves, shows, and offers to publish.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod measuring;
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
#[path = "unsupported.rs"]
mod measuring;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use offsetbench_report::analysis::Analysis;
use offsetbench_report::{Report, Topic};

use self::measuring::{measure_with_progress, suite_parser};
use super::last_run::LastRun;
use super::offer::{Offer, Publishing, upload_command};
use super::save::{as_line, save};
use super::site::{chosen_server, known_server, no_server};
use super::{fail_if, show};
use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{self, Detail, Style, tell};

#[derive(Args)]
pub(crate) struct RunOptions {
    /// What to measure, separated by commas [default: memcpy,offset-read,memset]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = suite_parser())]
    suite: Vec<String>,
    /// Also count cycles, loads and page faults during the large read
    #[arg(long)]
    counters: bool,
    /// Only the verdicts on rep movsb and their cure, in a fraction of the time
    #[arg(long, conflicts_with = "counters")]
    quick: bool,
    /// Measure the glibc in this folder: an unpacked package or a build tree
    #[arg(long, value_name = "DIR")]
    libc: Option<PathBuf>,
    /// The logical CPU to measure
    #[arg(long, value_name = "N")]
    cpu: Option<usize>,
    /// Also save the report here; with `-`, print it in place of the result
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: RunFormat,
    /// Print every figure, as `show` does. Naming suites or --counters does so too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    publishing: Publishing,
    /// Neither ask nor upload
    #[arg(long, conflicts_with = "yes")]
    no_upload: bool,
    /// Keep no report in the state folder
    #[arg(long)]
    no_save: bool,
    /// Exit with 3 if one of these verdicts is affected, or else with 4 if one is undecided
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',', value_parser = fail_if::topic_parser())]
    fail_if: Vec<Topic>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum RunFormat {
    /// The verdicts in words
    #[default]
    Text,
    /// The summary
    Json,
}

pub(crate) fn execute(options: &RunOptions, state: &State) -> Result<ExitCode> {
    let Publishing { server, yes } = &options.publishing;
    let server = if options.no_upload { None } else { chosen_server(server.as_ref(), state)? };
    if *yes && server.is_none() {
        bail!(no_server());
    }
    let report = measure_with_progress(options)?;
    let last_run = LastRun::before(&report, state);

    // Saved before anything else can fail, and shown even if saving did.
    let saved = save(&report, options.output_file(), (!options.no_save).then_some(state));
    let file = saved.as_ref().ok().and_then(Option::as_deref);
    let news = last_run.and_then(|last_run| last_run.news(&report, file));
    let site = options.publishing.server.clone().or_else(|| known_server(state));
    let shown = show_result(&report, news.as_deref(), site.as_ref(), options);
    let file = saved?;
    if let Some(file) = &file {
        tell(&format!("Saved as {}", file.display()));
    }
    shown?;

    match (&server, file.as_deref()) {
        (Some(server), file) => {
            Offer { report: &report, file, server, state }.make(*yes, options.announcer())?;
        }
        (None, Some(file)) if !options.no_upload => {
            tell(&format!("No server is known. To publish:\n  {}", upload_command(file, "URL")));
        }
        (None, _) => {}
    }
    Ok(fail_if::exit_code(&report, &options.fail_if))
}

impl RunOptions {
    fn prints_report(&self) -> bool {
        self.output.as_deref() == Some(Path::new("-"))
    }

    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|_| !self.prints_report())
    }

    fn detail(&self) -> Detail<'static> {
        if self.verbose || self.counters || !self.suite.is_empty() {
            Detail::Whole
        } else if self.no_save {
            Detail::Brief { for_the_whole: &["--verbose"] }
        } else {
            Detail::Brief { for_the_whole: &["show"] }
        }
    }

    /// Where words go: to stdout, unless a program is reading JSON there.
    fn announcer(&self) -> fn(&str) -> Result<()> {
        if self.format == RunFormat::Text && !self.prints_report() {
            return terminal::print;
        }
        |words| {
            tell(words.trim_end());
            Ok(())
        }
    }
}

fn show_result(
    report: &Report,
    news: Option<&str>,
    site: Option<&ServerUrl>,
    options: &RunOptions,
) -> Result<()> {
    if let Some(news) = news {
        options.announcer()(news)?;
    }
    if options.prints_report() {
        return terminal::print(&as_line(report));
    }
    match options.format {
        RunFormat::Text => {
            let (analysis, site) = (Analysis::of(report), site.map(ServerUrl::as_str));
            terminal::print(&terminal::result(
                &analysis,
                options.detail(),
                site,
                Style::of_stdout(),
            ))
        }
        RunFormat::Json => show::print(report, show::OutputFormat::Json, site),
    }
}
