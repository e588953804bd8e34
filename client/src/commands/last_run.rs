//! This machine's last run: for a command that names no file, and to compare a new run with.

use std::path::{Path, PathBuf};

use anyhow::Result;
use offsetbench_report::Report;
use offsetbench_report::cpu::Cpu;

use super::report_file;
use super::usage::Usage;
use crate::compare;
use crate::state::State;
use crate::terminal::command_line;

/// A home folder that many hosts share holds their reports too. The search among them ends here.
const MOST_REPORTS_READ: usize = 100;

/// The report that was saved last.
pub(super) fn last_saved(state: &State) -> Result<PathBuf> {
    let none = || Usage("no run is saved here: name a FILE, or run `offsetbench` first".into());
    Ok(state.reports()?.pop().ok_or_else(none)?)
}

pub(super) struct LastRun {
    file: PathBuf,
    report: Report,
}

impl LastRun {
    /// The latest saved run that the site would count as the same machine as `report`.
    pub(super) fn before(report: &Report, state: &State) -> Option<Self> {
        let machine = |report: &Report| {
            let cpu = Cpu::decode(&report.cpu);
            (cpu.signature, cpu.core_kind, cpu.platform)
        };
        if has_foreign_libc(report) {
            return None;
        }
        let files = state.reports().ok()?.into_iter().rev().take(MOST_REPORTS_READ);
        files
            .filter_map(|file| Some(Self { report: report_file::read(&file).ok()?, file }))
            .find(|run| !has_foreign_libc(&run.report) && machine(&run.report) == machine(report))
    }

    /// What to open with, if the microcode, the kernel or the libc has changed since.
    pub(super) fn news(&self, report: &Report, saved_as: Option<&Path>) -> Option<String> {
        let mut news = compare::after_update(&self.report, report)?;
        if let Some(file) = saved_as {
            let (before, after) = (self.file.to_string_lossy(), file.to_string_lossy());
            let command = command_line(&["diff", &before, &after]);
            news += &format!("For the thresholds too:\n  {command}\n");
        }
        Some(news + "\n")
    }
}

/// Measuring another build with `--libc` is no update of this machine.
fn has_foreign_libc(report: &Report) -> bool {
    report.system.libc.as_ref().is_some_and(|libc| libc.foreign == Some(true))
}
