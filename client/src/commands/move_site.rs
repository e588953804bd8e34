//! `offsetbench move`: the user's word that a site has a new address.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use clap::Args;

use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{self, paragraph};

#[derive(Args)]
pub(crate) struct MoveOptions {
    /// The address at which this machine published
    old: ServerUrl,
    /// The same site's new address. It will be sent the old one's key, which can delete its runs
    new: ServerUrl,
}

pub(crate) fn execute(options: &MoveOptions, state: &State) -> Result<()> {
    let MoveOptions { old, new } = options;
    let known = known_addresses(state)?;
    if !known.contains(old) {
        let known: Vec<_> = known.iter().map(ServerUrl::as_str).collect();
        match known.as_slice() {
            [] => bail!("this machine has no key for {old}"),
            known => bail!("this machine has no key for {old}, only for {}", known.join(", ")),
        }
    }
    state.record_move(old, new)?;
    let new = state.current_address(new);
    let mut text = format!("The key and the runs of {old} now belong to {new}.\n");
    if keys_with_runs(&new, state)? > 1 {
        text += &paragraph(
            "This machine has published under both addresses, so the site counts it twice. To mend \
             that, delete the runs that it sent to the new address, and measure again.",
        );
    }
    terminal::print(&text)
}

/// Each address that has a key or a record, and the one that it has moved to.
fn known_addresses(state: &State) -> Result<BTreeSet<ServerUrl>> {
    let of_keys = state.key_files()?.into_iter().map(|file| file.made_for);
    let of_records = state.publications()?.into_iter().map(|record| record.filed_under);
    let first: BTreeSet<_> = of_keys.chain(of_records).collect();
    Ok(first.into_iter().flat_map(|address| [state.current_address(&address), address]).collect())
}

fn keys_with_runs(server: &ServerUrl, state: &State) -> Result<usize> {
    let public = state.publications()?.into_iter().filter(|record| record.may_be_public());
    let addresses: BTreeSet<_> = public.map(|record| record.filed_under).collect();
    Ok(addresses.iter().filter(|address| state.current_address(address) == *server).count())
}
