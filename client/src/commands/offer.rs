//! Asks whether to publish a report, and says what came of it.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::Args;
use offsetbench_report::{Report, printable};

use super::publish::{NotPublished, publish};
use super::site::{move_command, other_sites};
use crate::remote::UploadAnswer;
use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{self, Consent, command_line, paragraph, tell};

#[derive(Args)]
pub(super) struct Publishing {
    /// The server to publish on [default: the one that installed this client]
    #[arg(long, value_name = "URL")]
    pub(super) server: Option<ServerUrl>,
    /// Agree to publish under CC0, without being asked
    #[arg(long, short)]
    pub(super) yes: bool,
}

pub(super) struct Offer<'a> {
    pub(super) report: &'a Report,
    /// Where the report is saved, if it is.
    pub(super) file: Option<&'a Path>,
    pub(super) server: &'a ServerUrl,
    pub(super) state: &'a State,
}

impl Offer<'_> {
    /// Uploads if the user has `agreed` or now agrees, and hands the outcome to `announce`.
    pub(super) fn make(&self, agreed: bool, announce: fn(&str) -> Result<()>) -> Result<()> {
        let again = self.file.map(|file| upload_command(file, self.server.as_str()));
        let advise = |lead: &str| {
            again.as_ref().map(|command| format!("{lead}\n  {command}")).unwrap_or_default()
        };
        match terminal::ask_consent(self.report, self.server, &self.move_hint(), agreed) {
            Consent::Given => {}
            Consent::Refused => {
                tell(&format!("Nothing was uploaded.{}", advise(" If you change your mind:")));
                return Ok(());
            }
            Consent::NoTerminal => {
                let why = "there is no terminal to ask on";
                tell(&format!("Nothing was uploaded: {why}.{}", advise(" To publish:")));
                return Ok(());
            }
        }
        let receipt = publish(self.report, self.server, self.state).map_err(|why| match why {
            NotPublished::Ever(explanation) => anyhow!(explanation),
            NotPublished::ThisTime(error) => {
                anyhow!("{error:#}{}", advise("\nThe report is still on disk. To try again:"))
            }
        })?;
        let trial = self.report.trial.as_ref();
        let trial_url = trial.map(|trial| format!("{}/trials/{}", self.server, trial.matchup.id()));
        announce(&outcome(&receipt, trial_url))?;
        self.give_hints(&receipt);
        Ok(())
    }

    /// A first upload to an address makes a new key. If the site has merely moved, this is the
    /// last moment to keep the machine from counting twice.
    fn move_hint(&self) -> String {
        let is_first = self.state.key_files_for(self.server).is_ok_and(|files| files.is_empty());
        let others = other_sites(self.server, self.state);
        if !is_first || others.is_empty() {
            return String::new();
        }
        let mut hint = paragraph(
            "This machine has a key for another address. If that is this same site, and does not \
             redirect here, say so before you publish, or the machine will count twice:",
        );
        for old in others {
            hint += &format!("  {}\n", move_command(&old, self.server.as_str()));
        }
        hint
    }

    fn give_hints(&self, receipt: &UploadAnswer) {
        if !receipt.hidden && self.state.is_new_hint("second-run") {
            let hint = paragraph(
                "The most useful run is the one after your next BIOS or libc update: only a machine \
                 that measures before and after can show whether an update fixes anything.",
            );
            tell(&format!("\n{}", hint.trim_end()));
        }
        if let Some(update) = &receipt.update {
            // Not wrapped, since it holds a command.
            tell(&format!("\n{}", servers_words(update)));
        }
    }
}

pub(super) fn upload_command(file: &Path, server: &str) -> String {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
    command_line(&["upload", &file.to_string_lossy(), "--server", server])
}

fn outcome(receipt: &UploadAnswer, trial_url: Option<String>) -> String {
    let mut text = String::from("\n");
    if receipt.hidden {
        text += &paragraph(
            "The server has this run, but its operator has hidden it. It has no page and does not \
             count.",
        );
    } else {
        text += &format!("Published at {}\n", receipt.url);
        if let Some(url) = trial_url {
            text += &format!("Every run of this trial: {url}\n");
        }
        if let Some(added) = &receipt.added {
            text += &paragraph(&servers_words(added));
        }
    }
    let withdraw = command_line(&["delete", &receipt.url, "--token", &receipt.delete_token]);
    text + &format!("To withdraw it, from any machine (keep the token private):\n  {withdraw}\n")
}

/// One harmless line, short enough to leave the rest on the screen.
fn servers_words(sentence: &str) -> String {
    const MOST_CHARACTERS: usize = 400;
    printable(sentence).chars().take(MOST_CHARACTERS).collect()
}
