//! `offsetbench diff`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use offsetbench_report::Report;

use super::report_file;
use super::usage::Usage;
use crate::{compare, terminal};

#[derive(Args)]
#[command(override_usage = "offsetbench diff BEFORE AFTER\n       \
                            offsetbench diff BEFORE... --after AFTER...")]
pub(crate) struct DiffOptions {
    /// The reports from before and after a patch or an update; with --after, only those from before
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The reports from after it. With three runs a side, far smaller changes can be told from noise
    #[arg(long, value_name = "FILE", num_args = 1..)]
    after: Vec<PathBuf>,
}

pub(crate) fn execute(options: &DiffOptions) -> Result<()> {
    let (before, after) = match (options.files.as_slice(), options.after.as_slice()) {
        (both @ [_, _], []) => both.split_at(1),
        (_, []) => bail!(Usage("name two reports, or put --after between the two sides".into())),
        sides => sides,
    };
    terminal::print(&compare::diff(&read_side(before)?, &read_side(after)?))
}

/// A run that is named twice counts once, or its spread would seem to be nothing.
fn read_side(files: &[PathBuf]) -> Result<Vec<Report>> {
    let mut side: Vec<Report> = Vec::new();
    for (_, report) in report_file::read_all(files)? {
        if side.iter().all(|earlier| earlier.id != report.id) {
            side.push(report);
        }
    }
    Ok(side)
}
