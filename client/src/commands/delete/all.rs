//! Deletes all that this machine's keys own, or names what remains.
//!
//! The site is asked to delete by key, so that a run goes even if its record is lost. The records
//! then catch the runs of a key that is lost.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use uuid::Uuid;

use super::withdraw::{Target, settle, withdraw};
use crate::commands::site::{KnownSite, look_for_moves_to, move_command};
use crate::remote::{Deletion, Failure};
use crate::server_url::ServerUrl;
use crate::state::{KeyFile, Publication, PublicationStatus, State};
use crate::terminal::tell;

/// What this machine knows of its runs on one site.
#[derive(Default)]
struct Holdings {
    key_files: Vec<KeyFile>,
    records: Vec<Publication>,
}

#[derive(Default)]
struct Outcomes {
    settled: usize,
    remaining: usize,
    /// Keys that may be lost, or whose runs the site was not able to delete all together.
    keys_in_doubt: usize,
}

pub(super) fn delete(only: Option<&ServerUrl>, state: &State) -> Result<()> {
    if let Some(only) = only {
        look_for_moves_to(&state.current_address(only), state);
    }
    let only = only.map(|only| state.current_address(only));
    let mut outcomes = Outcomes::default();
    let has_key_for =
        |site: &ServerUrl| state.key_files_for(site).is_ok_and(|files| !files.is_empty());
    if !only.as_ref().is_some_and(has_key_for)
        && let Err(error) = state.check_can_keep_keys()
    {
        tell(&format!(
            "This machine cannot keep keys ({error:#}).\n\
             A run that it published meanwhile needs the command that was printed after its upload."
        ));
        outcomes.keys_in_doubt += 1;
    }
    for (address, holdings) in holdings_by_site(state)? {
        match &only {
            Some(only) if *only != address => mention_other_site(&address, &holdings, only),
            _ => SiteDeletion::new(KnownSite::at(&address, state)?, state, &mut outcomes)
                .clear(&holdings),
        }
    }
    match outcomes {
        Outcomes { remaining: 1.., settled, .. } => {
            bail!(
                "{} of {} runs were not deleted",
                outcomes.remaining,
                outcomes.remaining + settled
            )
        }
        Outcomes { keys_in_doubt: 1.., .. } => {
            bail!("runs that this machine has no record of may still be published")
        }
        Outcomes { settled: 0, .. } => match only {
            Some(only) => {
                tell(&format!("This machine has no key or record for any run on {only}."))
            }
            None => tell("This machine has no key or record for any run that is still public."),
        },
        Outcomes { .. } => {}
    }
    Ok(())
}

fn holdings_by_site(state: &State) -> Result<BTreeMap<ServerUrl, Holdings>> {
    let mut sites = BTreeMap::<_, Holdings>::new();
    for file in state.key_files()? {
        sites.entry(state.current_address(&file.made_for)).or_default().key_files.push(file);
    }
    for record in state.publications()?.into_iter().filter(Publication::may_be_public) {
        sites.entry(state.current_address(&record.filed_under)).or_default().records.push(record);
    }
    Ok(sites)
}

fn mention_other_site(address: &ServerUrl, holdings: &Holdings, only: &ServerUrl) {
    if !holdings.records.is_empty() {
        tell(&format!(
            "The runs on {address} are left alone. If that site has moved here, say so:\n  {}",
            move_command(address, only.as_str())
        ));
    }
}

/// The work on one site.
struct SiteDeletion<'a> {
    site: KnownSite<'a>,
    state: &'a State,
    outcomes: &'a mut Outcomes,
    /// The runs that the site deleted by key, and that have not been announced yet.
    deleted: BTreeSet<Uuid>,
    /// The addresses whose keys now own nothing.
    emptied: BTreeSet<ServerUrl>,
    /// Once a request has failed with all its retries, the site is not asked again for each run.
    is_unreachable: bool,
}

impl<'a> SiteDeletion<'a> {
    fn new(site: KnownSite<'a>, state: &'a State, outcomes: &'a mut Outcomes) -> Self {
        let (deleted, emptied) = (BTreeSet::new(), BTreeSet::new());
        Self { site, state, outcomes, deleted, emptied, is_unreachable: false }
    }

    fn clear(mut self, holdings: &Holdings) {
        for file in &holdings.key_files {
            if let Err(error) = self.delete_by_key(file) {
                self.report(&error);
                self.outcomes.keys_in_doubt += 1;
            }
        }
        for record in &holdings.records {
            let outcome = self.delete_recorded(record);
            self.count(outcome);
        }
        for id in std::mem::take(&mut self.deleted) {
            let unrecorded = Target { id, record: None, token: None };
            self.count(settle(&unrecorded, &Deletion::Done, &self.site, self.state));
        }
        if self.is_unreachable {
            self.advise(holdings);
        }
    }

    fn delete_by_key(&mut self, file: &KeyFile) -> Result<()> {
        let key = file.read()?.with_context(|| {
            format!(
                "the key file {} is empty; restore it from a backup, or remove it",
                file.path.display()
            )
        })?;
        self.deleted.extend(self.site.call(|remote| remote.delete_all(&key.secret))?);
        self.emptied.insert(key.made_for);
        Ok(())
    }

    fn delete_recorded(&mut self, record: &Publication) -> Result<()> {
        let target = Target { id: record.id, record: Some(record), token: None };
        let is_unanswered = matches!(record.standing, PublicationStatus::Unanswered { .. });
        if self.deleted.remove(&record.id) {
            settle(&target, &Deletion::Done, &self.site, self.state)
        } else if is_unanswered && self.emptied.contains(&record.filed_under) {
            settle(&target, &Deletion::Unknown, &self.site, self.state)
        } else if self.is_unreachable {
            bail!("run {} may still be on {}", record.id, self.site.address())
        } else {
            withdraw(&target, &mut self.site, self.state)
        }
    }

    fn count(&mut self, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.outcomes.settled += 1,
            Err(error) => {
                self.report(&error);
                self.outcomes.remaining += 1;
            }
        }
    }

    fn report(&mut self, error: &anyhow::Error) {
        tell(&format!("offsetbench: {error:#}"));
        let failure = error.downcast_ref::<Failure>();
        self.is_unreachable |= failure.is_some_and(|failure| !failure.is_wrong_credential());
    }

    fn advise(&self, holdings: &Holdings) {
        let address = self.site.address();
        tell(&format!("If the site has moved, say so:\n  {}", move_command(address, "NEW_URL")));
        if holdings.records.is_empty() {
            for file in &holdings.key_files {
                tell(&format!("If it is gone for good, remove {}", file.path.display()));
            }
        }
    }
}
