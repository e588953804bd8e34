//! `offsetbench list`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use offsetbench_report::{Report, Summary, printable};
use uuid::Uuid;

use super::report_file;
use super::site::KnownSite;
use crate::remote::Presence;
use crate::server_url::ServerUrl;
use crate::state::{Publication, PublicationStatus, State};
use crate::terminal::{self, tell, verdicts_in_brief};

#[derive(Args)]
pub(crate) struct ListOptions {
    /// Do not ask the sites whether they still show the runs
    #[arg(long)]
    offline: bool,
}

pub(crate) fn execute(options: &ListOptions, state: &State) -> Result<()> {
    let records = state.publications()?;
    let mut inquiry = Inquiry { state, sites: BTreeMap::new() };
    let mut places = BTreeMap::<Uuid, String>::new();
    for record in &records {
        let should_ask = !options.offline && record.may_be_public();
        let presence = should_ask.then(|| inquiry.ask_about(record)).flatten();
        if let Some(Presence::Deleted) = presence {
            state.record_deletion(record);
        }
        *places.entry(record.id).or_default() += &format!("  {}\n", place(record, presence, state));
    }

    let mut text = String::new();
    for file in state.reports()? {
        match report_file::read(&file) {
            Ok(report) => {
                text += &saved_run(&report, &file);
                text += &places.remove(&report.id).unwrap_or_else(|| "  not published\n".into());
            }
            Err(error) => tell(&format!("offsetbench: {error:#}")),
        }
    }
    for (id, places) in places {
        text += &format!("{id}\n{places}");
    }
    if text.is_empty() {
        tell("This machine has no saved report, and no record of a published run.");
    }
    terminal::print(&text)
}

fn saved_run(report: &Report, file: &Path) -> String {
    let summary = Summary::of(report);
    format!(
        "{}  {}  {}\n  {}\n  saved as {}\n",
        report.id,
        report.measured_on,
        summary.cpu.slug,
        verdicts_in_brief(&summary.verdicts),
        printable(&file.to_string_lossy())
    )
}

/// `presence` is what the site says today, if it was asked and answered.
fn place(record: &Publication, presence: Option<Presence>, state: &State) -> String {
    let server = state.current_address(&record.filed_under);
    let page = match &record.standing {
        PublicationStatus::Published { url, .. } if server == record.filed_under => printable(url),
        _ => format!("{server}/runs/{}", record.id),
    };
    match (&record.standing, presence) {
        (PublicationStatus::Deleted, _) | (_, Some(Presence::Deleted)) => {
            format!("deleted from {server}")
        }
        (PublicationStatus::Published { .. }, None) | (_, Some(Presence::Listed)) => {
            format!("published at {page}")
        }
        (PublicationStatus::Published { .. }, Some(Presence::Absent)) => {
            format!("sent to {server}, which does not show it; its operator may have hidden it")
        }
        (PublicationStatus::Unanswered { .. }, None | Some(Presence::Absent)) => {
            format!("sent to {server} without an answer; upload it again to be sure")
        }
        (PublicationStatus::Unreadable, None | Some(Presence::Absent)) => {
            format!("sent to {server}, but the record of that cannot be read")
        }
    }
}

/// Asks sites about runs, and gives up on a site at its first failure.
struct Inquiry<'a> {
    state: &'a State,
    /// `None` for a site that has failed.
    sites: BTreeMap<ServerUrl, Option<KnownSite<'a>>>,
}

impl Inquiry<'_> {
    fn ask_about(&mut self, record: &Publication) -> Option<Presence> {
        let give_up = |error: anyhow::Error| {
            tell(&format!("offsetbench: {error:#}; its runs are listed as last known"));
        };
        let site = self.sites.entry(record.filed_under.clone()).or_insert_with(|| {
            KnownSite::at(&record.filed_under, self.state).map_err(give_up).ok()
        });
        match site.as_mut()?.call(|remote| remote.presence(record.id)) {
            Ok(presence) => Some(presence),
            Err(failure) => {
                give_up(failure.into());
                *site = None;
                None
            }
        }
    }
}
