//! Sends a report, and keeps the record of it.

use std::time::SystemTime;

use anyhow::{Result, anyhow};
use offsetbench_report::Report;
use uuid::Uuid;

use super::key_choice::{key_after_redirect, key_for};
use super::site::KnownSite;
use crate::remote::{Presence, UploadAnswer};
use crate::server_url::ServerUrl;
use crate::state::{Key, Publication, PublicationStatus, State};

pub(super) enum NotPublished {
    /// The run's id is deleted or taken on that site, as this says.
    Ever(String),
    ThisTime(anyhow::Error),
}

impl From<anyhow::Error> for NotPublished {
    fn from(error: anyhow::Error) -> Self {
        Self::ThisTime(error)
    }
}

pub(super) fn publish(
    report: &Report,
    server: &ServerUrl,
    state: &State,
) -> Result<UploadAnswer, NotPublished> {
    let mut site = KnownSite::at(server, state)?;
    let mut attempt = Attempt::begin(report.id, key_for(report.id, server, state)?, state);
    let outcome = site.call(|remote| {
        if remote.server() != server
            && attempt.is_first
            && let Some(key) = key_after_redirect(report.id, &attempt.key, remote.server(), state)
        {
            attempt.write_off();
            attempt = Attempt::begin(report.id, key, state);
        }
        remote.upload(report, &attempt.key.secret)
    });
    match outcome {
        Ok(receipt) => {
            let (url, token) = (receipt.url.clone(), receipt.delete_token.clone());
            attempt.note(PublicationStatus::Published { url, token });
            Ok(receipt)
        }
        Err(failure) if failure.maybe_done => {
            let doubt = "The run may or may not be published. Trying again never duplicates it.";
            Err(anyhow!("{failure}\n{doubt}").into())
        }
        Err(failure) => {
            attempt.write_off();
            if !failure.is_final() {
                return Err(anyhow!("{failure}\nThis attempt published nothing.").into());
            }
            // An earlier upload may have used a key that could not be kept.
            let Ok(Presence::Listed) = site.call(|remote| remote.presence(report.id)) else {
                let advice = "This report cannot be published there again. Measure anew.";
                return Err(NotPublished::Ever(format!("{failure}\n{advice}")));
            };
            Err(NotPublished::Ever(format!(
                "{failure}\nA run with this report's id is already public at {}/runs/{}\n\
                 If it was sent with a key that is lost, the token printed then still withdraws it.",
                site.address(),
                report.id
            )))
        }
    }
}

/// One run being sent with one key.
struct Attempt<'a> {
    run: Uuid,
    key: Key,
    /// Whether this key has never sent the run before.
    is_first: bool,
    state: &'a State,
}

impl<'a> Attempt<'a> {
    /// Notes it before anything is sent, so that `list` and `delete` know of a run whose answer
    /// never arrives.
    fn begin(run: Uuid, key: Key, state: &'a State) -> Self {
        let earlier = state.publication(run, &key.made_for).map(|record| record.standing);
        let attempt = Self { run, key, is_first: earlier.is_none(), state };
        if matches!(earlier, None | Some(PublicationStatus::Unanswered { .. })) {
            attempt.note(PublicationStatus::Unanswered { sent_at: SystemTime::now() });
        }
        attempt
    }

    fn note(&self, standing: PublicationStatus) {
        let record = Publication { id: self.run, filed_under: self.key.made_for.clone(), standing };
        // Without a record, the key still deletes the run, and so does the printed token.
        self.state.record(&record).ok();
    }

    /// For an attempt that surely stored nothing. An earlier one may have, so its record stays.
    fn write_off(&self) {
        if self.is_first {
            self.state.forget(self.run, &self.key.made_for);
        }
    }
}
