//! Commands that are not part of the interface: the client's own children, and the benchmark's.

use std::fmt::Write;
use std::io;

use anyhow::Result;
use clap::Subcommand;
use offsetbench_measure as measure;
use offsetbench_report::{Distance, Size};

use crate::terminal;

pub(super) const SAMPLER: &str = "internal-sampler";

#[derive(Subcommand)]
pub(crate) enum Internal {
    /// Copies and fills on request, with the code and the tunables that the parent chose
    #[command(hide = true, name = "internal-worker")]
    Worker,
    /// Measures under the loader that `--libc` chose, and reports to the parent
    #[command(hide = true, name = "internal-measure")]
    Measure { request: String },
    /// Samples for `check --sudo`, which listens on this socket
    #[command(hide = true, name = SAMPLER)]
    Sampler { socket: String },
    /// Prints a line for each distance, with the rate of each routine
    #[command(hide = true, name = "internal-sweep")]
    Sweep { size: std::num::NonZeroU32, routines: Vec<String> },
}

pub(crate) fn execute(command: Internal) -> Result<()> {
    match command {
        Internal::Worker => Ok(measure::serve_parent()?),
        Internal::Measure { request } => measure::measure_for_parent(&request, io::stdout().lock()),
        Internal::Sampler { socket } => {
            offsetbench_check::serve(offsetbench_check::connect_and_detach(&socket)?);
            Ok(())
        }
        Internal::Sweep { size, routines } => print_sweeps(Size(size.get().into()), &routines),
    }
}

fn print_sweeps(size: Size, routines: &[String]) -> Result<()> {
    let sweeps = measure::bare_sweeps(size, routines)?;
    let mut table = String::new();
    for distance in Distance::all() {
        write!(table, "{distance}")?;
        for sweep in &sweeps {
            write!(table, "\t{}", sweep[distance.index()].0)?;
        }
        table.push('\n');
    }
    terminal::print(&table)
}
