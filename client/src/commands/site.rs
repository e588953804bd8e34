//! Which site a command talks to, and how it follows that site to a new address.

use std::collections::BTreeSet;
use std::env;

use anyhow::{Context, Result};
use uuid::Uuid;

use super::usage::Usage;
use crate::remote::{Failure, Remote};
use crate::server_url::ServerUrl;
use crate::state::State;
use crate::terminal::{command_line, tell};

const MOST_REDIRECTS: usize = 5;

/// The flag, else the environment, else the address that the installer recorded. If that site has
/// moved, its new address.
pub(super) fn chosen_server(flag: Option<&ServerUrl>, state: &State) -> Result<Option<ServerUrl>> {
    let variable = env::var("OFFSETBENCH_SERVER").ok().filter(|url| !url.is_empty());
    let named = if let Some(server) = flag {
        server.clone()
    } else if let Some(url) = variable {
        url.parse().map_err(|why| Usage(format!("OFFSETBENCH_SERVER: {why}")))?
    } else if let Some(url) = state.recorded_server() {
        let server = url.parse().map_err(anyhow::Error::msg);
        server.context("the recorded server address is unusable; pass --server")?
    } else {
        return Ok(None);
    };
    Ok(Some(state.current_address(&named)))
}

/// For a link alone, where an unusable address is no reason to fail.
pub(super) fn known_server(state: &State) -> Option<ServerUrl> {
    chosen_server(None, state).ok().flatten()
}

pub(super) fn no_server() -> Usage {
    Usage("no server is known: pass --server URL, or set OFFSETBENCH_SERVER".into())
}

pub(super) struct KnownSite<'a> {
    state: &'a State,
    /// Where the state folder says that the site is.
    recorded_address: ServerUrl,
    remote: Remote,
}

impl<'a> KnownSite<'a> {
    /// Sends nothing yet.
    pub(super) fn at(address: &ServerUrl, state: &'a State) -> Result<Self> {
        let recorded_address = state.current_address(address);
        Ok(Self { state, remote: connect(&recorded_address)?, recorded_address })
    }

    pub(super) fn address(&self) -> &ServerUrl {
        self.remote.server()
    }

    /// Makes a request, and follows permanent redirects. A move is recorded only once the new
    /// address has answered as offsetbench does, so that a parked domain is not taken for the site.
    pub(super) fn call<T>(
        &mut self,
        mut request: impl FnMut(&Remote) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut maybe_done = false;
        let mut redirects = 0;
        loop {
            let mut failure = match request(&self.remote) {
                Ok(outcome) => {
                    self.record_any_move();
                    return Ok(outcome);
                }
                Err(failure) => failure,
            };
            maybe_done |= failure.maybe_done;
            failure.maybe_done = maybe_done;
            match failure.moved_to().map(connect) {
                Some(Ok(remote)) if redirects < MOST_REDIRECTS => self.remote = remote,
                Some(Err(error)) => {
                    tell(&format!("offsetbench: {error:#}"));
                    return Err(failure);
                }
                Some(Ok(_)) | None => return Err(failure),
            }
            redirects += 1;
        }
    }

    fn record_any_move(&mut self) {
        let (old, new) = (&self.recorded_address, self.remote.server());
        if old == new {
            return;
        }
        match self.state.record_move(old, new) {
            Ok(()) => tell(&format!("{old} has moved to {new}; this machine's key follows it.")),
            Err(error) => tell(&format!("{old} has moved to {new}, but {error:#}")),
        }
        self.recorded_address = new.clone();
    }
}

fn connect(server: &ServerUrl) -> Result<Remote> {
    Remote::new(server, |failure, pause| {
        tell(&format!("{failure}; trying again in {:.1} s", pause.as_secs_f64()));
    })
}

/// The sites other than `server` that this machine has a key for, at their current addresses.
pub(super) fn other_sites(server: &ServerUrl, state: &State) -> BTreeSet<ServerUrl> {
    let key_files = state.key_files().unwrap_or_default();
    let sites = key_files.iter().map(|file| state.current_address(&file.made_for));
    sites.filter(|site| site != server).collect()
}

/// Learns whether `server` is the new address of a site that this machine knows. Only the old
/// address can vouch for that, so each is asked, without a key, about a run that cannot exist.
pub(super) fn look_for_moves_to(server: &ServerUrl, state: &State) {
    for address in other_sites(server, state) {
        if let Ok(mut site) = KnownSite::at(&address, state) {
            // A site that does not answer has not said that it moved.
            site.call(|remote| remote.presence(Uuid::nil())).ok();
        }
    }
}

/// The command by which the user says that a site has moved.
pub(super) fn move_command(old: &ServerUrl, new: &str) -> String {
    command_line(&["move", old.as_str(), new])
}
