//! Deletes one run from one site, and brings its record up to date.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use uuid::Uuid;

use crate::commands::site::KnownSite;
use crate::remote::{Deletion, Failure};
use crate::state::{Publication, PublicationStatus, State};
use crate::terminal;

/// How long an upload that got no answer may still be on its way, in a proxy or in the server.
const TIME_IN_FLIGHT: Duration = Duration::from_secs(5 * 60);

pub(super) struct Target<'a> {
    pub(super) id: Uuid,
    /// This machine's record of the run, if it has one.
    pub(super) record: Option<&'a Publication>,
    /// A token that the user gave. No key is sent in its place.
    pub(super) token: Option<&'a str>,
}

/// A [`Failure`] among the error's causes means that the request itself failed.
pub(super) fn withdraw(target: &Target, site: &mut KnownSite, state: &State) -> Result<()> {
    let id = target.id;
    let credentials = credentials(target, site, state)?;
    let deletion = with_each(&credentials, id, site).map_err(|failure| {
        let outcome = if failure.maybe_done { "may not be" } else { "was not" };
        anyhow::Error::new(failure).context(format!("run {id} {outcome} deleted"))
    })?;
    settle(target, &deletion, site, state)
}

/// Says what the site's answer means for this run, and records it.
pub(super) fn settle(
    target: &Target,
    deletion: &Deletion,
    site: &KnownSite,
    state: &State,
) -> Result<()> {
    let (id, server) = (target.id, site.address());
    let outcome = match (deletion, target.record) {
        (Deletion::Done, _) => "is deleted from",
        (Deletion::AlreadyGone, _) => "was already deleted from",
        (Deletion::Unknown, Some(record)) => return settle_unknown(record, site, state),
        (Deletion::Unknown, None) => bail!("{server} has no run {id}"),
    };
    if let Some(record) = target.record {
        state.record_deletion(record);
    }
    terminal::print(&format!("Run {id} {outcome} {server}\n"))
}

fn settle_unknown(record: &Publication, site: &KnownSite, state: &State) -> Result<()> {
    let (id, server) = (record.id, site.address());
    match record.standing {
        PublicationStatus::Unanswered { sent_at } => {
            let wait = TIME_IN_FLIGHT.saturating_sub(sent_at.elapsed().unwrap_or_default());
            if !wait.is_zero() {
                bail!(
                    "run {id} is not on {server}, but its upload may still arrive; \
                     delete it again in {} min",
                    wait.as_secs() / 60 + 1
                );
            }
        }
        PublicationStatus::Unreadable | PublicationStatus::Deleted => {}
        // The site once had it, so it may live on at another address, or return with a backup.
        PublicationStatus::Published { .. } => bail!("{server} has no run {id}"),
    }
    state.forget(id, &record.filed_under);
    terminal::print(&format!("Run {id} is not on {server}\n"))
}

/// What may delete the run, the narrowest first. There is at least one.
fn credentials(target: &Target, site: &KnownSite, state: &State) -> Result<Vec<String>> {
    if let Some(token) = target.token {
        return Ok(vec![token.to_owned()]);
    }
    if let Some(PublicationStatus::Published { token, .. }) =
        target.record.map(|record| &record.standing)
    {
        return Ok(vec![token.clone()]);
    }
    let mut keys = Vec::new();
    let mut lack = anyhow!("this machine has no key for {}", site.address());
    for file in state.key_files_for(site.address())? {
        match file.read() {
            Ok(Some(key)) => keys.push(key.secret),
            Ok(None) => lack = anyhow!("the key file {} is empty", file.path.display()),
            Err(error) => lack = error,
        }
    }
    if keys.is_empty() {
        bail!(
            "run {} was not deleted: {lack:#}; pass the token printed after the upload with --token",
            target.id
        );
    }
    Ok(keys)
}

/// Tries the credentials in turn, for as long as the site says that one is not this run's.
fn with_each(credentials: &[String], id: Uuid, site: &mut KnownSite) -> Result<Deletion, Failure> {
    let (last, others) = credentials.split_last().expect("there is at least one credential");
    for credential in others {
        match site.call(|remote| remote.delete(id, credential)) {
            Err(failure) if failure.is_wrong_credential() => {}
            outcome => return outcome,
        }
    }
    site.call(|remote| remote.delete(id, last))
}
