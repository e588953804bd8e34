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
    /// The reports from after it. A change must then show between each run before and each after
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

fn read_side(files: &[PathBuf]) -> Result<Vec<Report>> {
    Ok(report_file::read_all(files)?.into_iter().map(|(_, report)| report).collect())
}
