//! Deletes the run that an id or an address names.

use anyhow::{Result, anyhow, ensure};
use uuid::Uuid;

use super::withdraw::{Target, withdraw};
use crate::commands::site::{KnownSite, chosen_server, look_for_moves_to, move_command, no_server};
use crate::commands::usage::Usage;
use crate::server_url::ServerUrl;
use crate::state::{Publication, PublicationStatus, State};
use crate::terminal::tell;

struct RunName {
    id: Uuid,
    site: Option<ServerUrl>,
}

impl RunName {
    /// From an id, or the address of any of a run's pages.
    fn parse(text: &str) -> Option<Self> {
        let Some((site, rest)) = text.trim().rsplit_once("/runs/") else {
            return Some(Self { id: text.trim().parse().ok()?, site: None });
        };
        let id = rest.split(['.', '/', '?', '#']).next()?.parse().ok()?;
        Some(Self { id, site: Some(site.trim_end_matches("/api/v1").parse().ok()?) })
    }
}

pub(super) fn delete(
    run: &str,
    server_flag: Option<&ServerUrl>,
    token: Option<&str>,
    state: &State,
) -> Result<()> {
    let RunName { id, site } = RunName::parse(run)
        .ok_or_else(|| Usage(format!("{run} is neither a run's id nor its address")))?;
    let named = server_flag.or(site.as_ref());
    let mut records = match state.publications() {
        Err(_) if token.is_some() => Vec::new(),
        records => records?,
    };
    records.retain(|record| record.id == id);

    let is_wanted = |record: &&Publication| named.is_none_or(|named| is_on(record, named, state));
    if let Some(named) = named
        && token.is_none()
        && !records.iter().any(|record| is_wanted(&record))
    {
        look_for_moves_to(&state.current_address(named), state);
    }
    let wanted: Vec<_> = records.iter().filter(is_wanted).collect();
    if !wanted.is_empty() {
        return delete_recorded(&wanted, token, state);
    }

    let server = chosen_server(named, state)?.ok_or_else(no_server)?;
    let target = Target { id, record: None, token };
    withdraw(&target, &mut KnownSite::at(&server, state)?, state).map_err(|error| {
        let Some(elsewhere) = records.first() else { return error };
        let old = state.current_address(&elsewhere.filed_under);
        anyhow!(
            "{error:#}\nThis machine sent that run to {old}. If that site has moved here, say so:\n  {}",
            move_command(&old, server.as_str())
        )
    })
}

/// Whether the run is on the site at `named`. The address of its page counts too, since that can
/// differ from the one that took the upload. The request still goes to the latter.
fn is_on(record: &Publication, named: &ServerUrl, state: &State) -> bool {
    let page_site = match &record.standing {
        PublicationStatus::Published { url, .. } => RunName::parse(url).and_then(|page| page.site),
        PublicationStatus::Unanswered { .. }
        | PublicationStatus::Deleted
        | PublicationStatus::Unreadable => None,
    };
    state.current_address(&record.filed_under) == state.current_address(named)
        || page_site.as_ref() == Some(named)
}

/// One run can be on several sites.
fn delete_recorded(records: &[&Publication], token: Option<&str>, state: &State) -> Result<()> {
    let delete = |record: &Publication| {
        let target = Target { id: record.id, record: Some(record), token };
        withdraw(&target, &mut KnownSite::at(&record.filed_under, state)?, state)
    };
    if let [only] = records {
        return delete(only);
    }
    let mut failed = 0;
    for record in records {
        if let Err(error) = delete(record) {
            tell(&format!("offsetbench: {error:#}"));
            failed += 1;
        }
    }
    ensure!(failed == 0, "the run was not deleted from {failed} of {} sites", records.len());
    Ok(())
}
