//! To add a suite, write a module with a `run` that adds points to the report, and list it below.
//! The terminal, the site and the dump show the points of any suite.

mod all_cores;
mod crossovers;
mod memcpy;
mod memset;
pub(super) mod offset_read;
mod pipe;
#[cfg(test)]
mod simulated;
mod small_copy;
pub(super) mod tuning;
mod two_settings;

use anyhow::Result;
use offsetbench_report::Suite;

use super::interface::Options;
use super::session::Session;

pub(super) struct KnownSuite {
    pub(super) name: &'static str,
    runs: WhenRun,
    pub(super) run: fn(&mut Session<'_>) -> Result<()>,
}

/// When a suite runs without being named.
#[derive(Clone, Copy)]
enum WhenRun {
    Always,
    UnlessQuick,
    OnRequest,
}

/// In the order of running: later suites use the windows that earlier ones found.
pub(super) const ALL: &[KnownSuite] = &[
    KnownSuite { name: "memcpy", runs: WhenRun::Always, run: memcpy::run },
    KnownSuite { name: "offset-read", runs: WhenRun::Always, run: offset_read::run },
    KnownSuite { name: "memset", runs: WhenRun::UnlessQuick, run: memset::run },
    KnownSuite { name: pipe::NAME, runs: WhenRun::OnRequest, run: pipe::run },
    KnownSuite { name: small_copy::NAME, runs: WhenRun::OnRequest, run: small_copy::run },
    KnownSuite { name: "all-cores", runs: WhenRun::OnRequest, run: all_cores::run },
];

pub(super) fn chosen(options: &Options) -> Vec<&'static KnownSuite> {
    let names = &options.suites;
    let wanted = |suite: &&KnownSuite| {
        let by_default = match suite.runs {
            WhenRun::Always => true,
            WhenRun::UnlessQuick => !options.quick,
            WhenRun::OnRequest => false,
        };
        names.iter().any(|name| name == suite.name || name == "all")
            || names.is_empty() && by_default
            || options.counters && suite.name == Suite::OFFSET_READ.as_str()
    };
    ALL.iter().filter(wanted).collect()
}
