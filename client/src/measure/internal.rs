//! Commands that are not part of the interface: the client's own children, and the benchmark's.

use anyhow::Result;
use offsetbench_report::Size;

use super::host::Cores;
use super::suites::{memcpy, offset_read};
use super::timer::Timer;
use crate::terminal;

#[derive(clap::Subcommand)]
pub(crate) enum Internal {
    /// Times libc's memcpy on request, under the tunables that the parent chose
    #[command(hide = true, name = "internal-worker")]
    Worker { arena_fd: i32, largest: u64 },
    /// Prints a line for each distance, with the rate of each routine
    #[command(hide = true, name = "internal-sweep")]
    Sweep { size: std::num::NonZeroU32, routines: Vec<String> },
}

impl Internal {
    pub(crate) fn execute(self) -> Result<()> {
        match self {
            Self::Worker { arena_fd, largest } => memcpy::serve_parent(arena_fd, Size(largest)),
            Self::Sweep { size, routines } => print_sweeps(Size(size.get().into()), &routines),
        }
    }
}

fn print_sweeps(size: Size, routines: &[String]) -> Result<()> {
    Cores::pin_here()?;
    let timer = Timer::calibrate();
    let sweeps = match routines {
        [only] if only == "read" => vec![offset_read::sweep_read(timer, size)?],
        _ => memcpy::sweep_named(timer, size, routines)?,
    };
    let line = |distance: usize| {
        let rates: String = sweeps.iter().map(|sweep| format!("\t{}", sweep[distance].0)).collect();
        format!("{distance}{rates}\n")
    };
    terminal::print(&(0..offsetbench_report::Distance::COUNT).map(line).collect::<String>())
}
