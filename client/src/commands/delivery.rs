//! What becomes of a new report: it is saved, shown, and offered to the site.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use offsetbench_report::Report;
use offsetbench_report::analysis::Analysis;

use super::last_run::LastRun;
use super::offer::{Offer, Publishing, upload_command};
use super::output_format::OutputFormat;
use super::save::{as_line, save};
use super::show;
use super::site::{chosen_server, known_server, no_server};
use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{self, Detail, Style, tell};

#[derive(Args)]
pub(super) struct Delivery {
    /// Also save the report here; with `-`, print it in place of the result
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: ResultFormat,
    #[command(flatten)]
    publishing: Publishing,
    /// Neither ask nor upload
    #[arg(long, conflicts_with = "yes")]
    no_upload: bool,
    /// Keep no report in the state folder
    #[arg(long)]
    pub(super) no_save: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum ResultFormat {
    /// The result in words
    #[default]
    Text,
    /// The summary
    Json,
}

impl Delivery {
    /// Calls `measure` only once the options are known to be of use, and delivers its report.
    pub(super) fn deliver(
        &self,
        state: &State,
        detail: Detail<'_>,
        measure: impl FnOnce() -> Result<Report>,
    ) -> Result<Report> {
        let Publishing { server, yes } = &self.publishing;
        let server = if self.no_upload { None } else { chosen_server(server.as_ref(), state)? };
        if *yes && server.is_none() {
            bail!(no_server());
        }
        let report = measure()?;
        let last_run = LastRun::before(&report, state);

        // Saved before anything else can fail, and shown even if saving did.
        let saved = save(&report, self.output_file(), (!self.no_save).then_some(state));
        let file = saved.as_ref().ok().and_then(Option::as_deref);
        let news = last_run.and_then(|last_run| last_run.news(&report, file));
        let site = self.publishing.server.clone().or_else(|| known_server(state));
        let shown = self.show(&report, news.as_deref(), site.as_ref(), detail);
        let file = saved?;
        if let Some(file) = &file {
            tell(&format!("Saved as {}", file.display()));
        }
        shown?;

        match (&server, file.as_deref()) {
            (Some(server), file) => {
                Offer { report: &report, file, server, state }.make(*yes, self.announcer())?;
            }
            (None, Some(file)) if !self.no_upload => {
                let command = upload_command(file, "URL");
                tell(&format!("No server is known. To publish:\n  {command}"));
            }
            (None, _) => {}
        }
        Ok(report)
    }

    fn prints_report(&self) -> bool {
        self.output.as_deref() == Some(Path::new("-"))
    }

    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|_| !self.prints_report())
    }

    /// Where words go: to stdout, unless a program is reading JSON there.
    fn announcer(&self) -> fn(&str) -> Result<()> {
        if self.format == ResultFormat::Text && !self.prints_report() {
            return terminal::print;
        }
        |words| {
            tell(words.trim_end());
            Ok(())
        }
    }

    fn show(
        &self,
        report: &Report,
        news: Option<&str>,
        site: Option<&ServerUrl>,
        detail: Detail<'_>,
    ) -> Result<()> {
        if let Some(news) = news {
            self.announcer()(news)?;
        }
        if self.prints_report() {
            return terminal::print(&as_line(report));
        }
        match self.format {
            ResultFormat::Text => {
                let (analysis, site) = (Analysis::of(report), site.map(ServerUrl::as_str));
                terminal::print(&terminal::result(&analysis, detail, site, Style::of_stdout()))
            }
            ResultFormat::Json => show::print(report, OutputFormat::Json, site),
        }
    }
}
