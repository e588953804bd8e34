//! Stands in for `measuring` where there is no x86-64 Linux.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};
use clap::builder::ValueParser;
use offsetbench_report::Report;

/// Takes any name, so that the user gets as far as the message below.
pub(super) fn suite_parser() -> ValueParser {
    ValueParser::string()
}

pub(super) fn unsupported() -> Result<Report> {
    bail!("cannot measure on {ARCH} {OS}: `rep movsb` is measured on x86-64 Linux only")
}
