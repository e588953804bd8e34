//! Chooses and runs PostgreSQL's programs for backups. Several versions may be installed.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

use super::installation::{folders, major_version};

const PACKAGE: &str = "the package is postgresql-client";

/// The oldest that can talk to that version, so that as many hosts as possible can read its dump.
pub(crate) fn pg_dump(server_version: u32) -> Result<PathBuf> {
    let fitting = installed("pg_dump").filter(|(version, _)| *version >= server_version);
    let (_, program) = fitting.min_by_key(|(version, _)| *version).with_context(|| {
        format!("`pg_dump` of PostgreSQL {server_version} or later is not installed; {PACKAGE}")
    })?;
    Ok(program)
}

/// The newest, which reads the dumps of all earlier ones.
pub(crate) fn pg_restore() -> Result<PathBuf> {
    let newest = installed("pg_restore").max_by_key(|(version, _)| *version);
    Ok(newest.with_context(|| format!("`pg_restore` is not installed; {PACKAGE}"))?.1)
}

fn installed(name: &str) -> impl Iterator<Item = (u32, PathBuf)> {
    let programs = folders().into_iter().map(move |folder| folder.join(name));
    programs.filter_map(|program| Some((major_version(&program)?, program)))
}

/// Gives what it printed, unless that was sent elsewhere.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    checked(&name, command.output().with_context(|| format!("cannot run {name}"))?)
}

pub(crate) fn start(command: &mut Command) -> Result<Child> {
    let started = command.stderr(Stdio::piped()).spawn();
    started.with_context(|| format!("cannot run {}", command.get_program().display()))
}

pub(crate) fn finish(name: &str, child: Child) -> Result<String> {
    checked(name, child.wait_with_output()?)
}

fn checked(name: &str, output: Output) -> Result<String> {
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed: {}", complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
