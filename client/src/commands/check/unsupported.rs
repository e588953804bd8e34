//! Stands in for `check` where there is no x86-64 Linux.

use std::env::consts::{ARCH, OS};
use std::process::ExitCode;

use anyhow::{Error, Result, anyhow};
pub(crate) use serde::de::IgnoredAny as CheckFindings;

use super::options::CheckOptions;
use crate::commands::output_format::OutputFormat;

pub(crate) fn execute(_: &CheckOptions) -> Result<ExitCode> {
    Err(unsupported())
}

pub(crate) fn show_one(_: (String, CheckFindings), _: OutputFormat) -> Result<()> {
    Err(unsupported())
}

pub(crate) fn show_many(_: &[(String, CheckFindings)], _: OutputFormat) -> Result<()> {
    Err(unsupported())
}

fn unsupported() -> Error {
    anyhow!("cannot sample on {ARCH} {OS}: `check` works on x86-64 Linux only")
}
