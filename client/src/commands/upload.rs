//! `offsetbench upload`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::last_run::last_saved;
use super::offer::{Offer, Publishing};
use super::report_file;
use super::site::{chosen_server, no_server};
use crate::state::State;
use crate::terminal;

#[derive(Args)]
pub(crate) struct UploadOptions {
    /// A report that `--output` or `offsetbench list` named [default: the last run]
    file: Option<PathBuf>,
    #[command(flatten)]
    publishing: Publishing,
}

pub(crate) fn execute(options: &UploadOptions, state: &State) -> Result<()> {
    let UploadOptions { file, publishing } = options;
    let file = &file.clone().map_or_else(|| last_saved(state), Ok)?;
    let report = report_file::read(file)?;
    let server = chosen_server(publishing.server.as_ref(), state)?.ok_or_else(no_server)?;
    let offer = Offer { report: &report, file: Some(file), server: &server, state };
    offer.make(publishing.yes, terminal::print)
}
