//! `offsetbench delete`.

mod all;
mod one;
mod withdraw;

use anyhow::{Result, bail};
use clap::Args;
use offsetbench_report::credential;

use super::usage::Usage;
use crate::server_url::ServerUrl;
use crate::state::State;

#[derive(Args)]
pub(crate) struct DeleteOptions {
    /// The run's id, or the address of its page
    #[arg(value_name = "ID|URL", required_unless_present = "all")]
    run: Option<String>,
    /// Every run that this machine published
    #[arg(long, conflicts_with_all = ["run", "token"])]
    all: bool,
    /// The server that has the run
    #[arg(long, value_name = "URL")]
    server: Option<ServerUrl>,
    /// The token printed after the upload; it works from any machine
    #[arg(long)]
    token: Option<String>,
}

pub(crate) fn execute(options: &DeleteOptions, state: &State) -> Result<()> {
    let token = options.token.as_deref().map(str::trim);
    if token.is_some_and(|token| !credential::is_well_formed(token)) {
        bail!(Usage("a token is 32 to 128 letters and digits, as printed after the upload".into()));
    }
    match &options.run {
        Some(run) => one::delete(run, options.server.as_ref(), token, state),
        None => all::delete(options.server.as_ref(), state),
    }
}
