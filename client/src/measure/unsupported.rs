//! Stands in for `measure` where there is no x86-64 Linux. The other commands work anywhere.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};
use offsetbench_report::Report;

use crate::cli::Run;

#[derive(clap::Subcommand)]
pub(crate) enum Internal {}

impl Internal {
    pub(crate) fn execute(self) -> Result<()> {
        match self {}
    }
}

pub(crate) fn suite_parser() -> clap::builder::ValueParser {
    clap::builder::ValueParser::string()
}

pub(crate) fn measure(_: &Run) -> Result<Report> {
    bail!("cannot measure on {ARCH} {OS}: `rep movsb` is measured on x86-64 Linux only")
}
